# Hybrid PPO as in Bonjour et al. 2022, by public notes on that paper. It trained for games=2000.
rules: bonjour2022
opponents: fixed_policy
hybrid: rules
observation: compact
actions: paper            # these hold no bids, so the fixed-policy rule bids
mask_undo: false
reward: paper
model:
  name: flat
  pass_bias: 0.0
  network: {hidden: [1024, 512], separate_critic: true}
algorithm:
  name: ppo
  batch: 20               # its "memory"
  minibatch: 5
  lr: 1.0e-6
  lr_decay_to: 1.0
  gamma: 0.9999
  gae_lambda: 0.95
  discount_by: decision
  # The notes don't give these, nor the epochs or the clip, which stay at our defaults.
  entropy: 0.0
resources: {envs_per_runner: 1, overlap: false}
