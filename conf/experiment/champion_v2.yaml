# The league that made `champion_v2`, from random weights. docs/champions.md explains the choices.
experiment: afterstate_ppo
cpu_minutes: 240
model:
  network: {hidden: [128, 64]}
  bargaining: {cost: 0.0006}
algorithm:
  replay: 100000
  replay_ratio: 1.5
  lr: 0.003
  lr_decay_to: 0.01
  td_lambda: 0.8
  kept_throws: 0.7
  least_stake: 0.5
  learn_from: league
  epsilon_end: 0.02
  deals: 6
  generations: 2
  offer_every: 1
  actor_batch: 8192
  actor_minibatch: 2048
  actor_lr: 0.001
  variety:
    - {share: 0.03, rules: {seats: 2}}
    - {share: 0.04, rules: {seats: 3}}
    - {share: 0.02, rules: {starting_cash: 500}}
    - {share: 0.02, rules: {starting_cash: 5000}}
    - {share: 0.03, rules: {dealt_deeds: 3}}
opponents:
  name: bargainers
  bots: [valuation, evolved]
  league:
    self_play: 0.45
    prioritised: 0.15
    fixed: 0.15
    priority: uniform
    bargainers: {weight: 0.25, margins: [0.03, 0.1, 0.25], deals: [2, 4, 8]}
    mixed_tables: 0.2
    snapshot_samples: 1000000
