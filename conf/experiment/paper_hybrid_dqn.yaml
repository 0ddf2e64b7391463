# Hybrid double DQN as in Bonjour et al. 2022, by public notes on it. It trained for games=10000.
rules: bonjour2022
opponents: fixed_policy
hybrid: rules
observation: compact
actions: paper            # these hold no bids, so the fixed-policy rule bids
mask_undo: false
reward: {defaults: [paper], outcome: 10.0}
model:
  name: flat
  dueling: false
  network: {hidden: [1024, 512]}
algorithm:
  name: dqn
  minibatch: 128
  replay: 10000
  n_step: 1
  target_every: 500
  target_unit: games
  lr: 1.0e-5
  lr_decay_to: 1.0
  gamma: 0.9999
  discount_by: decision
  # The notes don't give these. They make one step of Adam for every 32 decisions.
  batch: 128
  replay_ratio: 4.0
  replay_start: 128
  epsilon: 1.0
  epsilon_end: 0.05
resources: {envs_per_runner: 8}
