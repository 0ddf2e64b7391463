# PPO that starts from the adviser's moves, and makes every decision itself.
observation: appraised
model: advised
hybrid: none
opponents: strong
reward: {shaping: 0.0, move_cost: 0.0002}   # the critic starts from the judge's chances instead
algorithm: {batch: 16384, minibatch: 2048, lr: 0.0005, entropy: 0.0003, gae_lambda: 0.7}
resources: {envs_per_runner: 512}
