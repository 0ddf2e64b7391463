rules:
  name: official
  board: us
  seats: 4
  starting_cash: 1500
  salary: 200
  cash_tax: 0.0
  property_tax: 0.0
  parking_pot: false
  dealt_deeds: 2
  doubles_throw_again: true
  jail_fine: 50
  jail_throws: 3
  cards: shuffled
  jail_card_price: 0
  colour_sets: true
  building: any_time
  mortgages: true
  auctions: true
  houses: 32
  hotels: 12
  mortgage_interest: 0.1
  trading: free
  bank_buys_at: 0.0
  bankrupt_deeds: creditor
  creditor_paid_in_full: false
  max_rounds: 2
  max_visit_moves: 50
  max_offers: 4
  out_of_turn_laps: 3
opponents:
  name: league
  bots:
  - valuation
  - evolved
  league:
    self_play: 0.35
    prioritised: 0.3
    forgotten: 0.1
    fixed: 0.25
    priority: hard
    mixed_tables: 0.5
    memory: 1000
    main_exploiters:
      count: 1
      tables: 0.15
      resets: 1.0
    league_exploiters:
      count: 1
      tables: 0.1
      resets: 0.25
    reset_to: 0.5
    snapshot_samples: 256
    exploiter_ahead: 0.7
    exploiter_meetings: 600
    exploiter_samples: 1500000
    pool: 2
    cast: 3
    recast_every: 16
algorithm:
  batch: 256
  minibatch: 128
  rare_minibatch: 128
  lr: 0.001
  lr_decay_to: 0.05
  max_grad_norm: 1.0
  gamma: 0.997
  discount_by: round
  name: ppo
  epochs: 1
  entropy: 0.005
  entropy_decay_to: 0.2
  clip: 0.2
  value_weight: 1.0
  gae_lambda: 0.9
model:
  name: factored
  head: factored
  pass_bias: 2.0
  dueling: true
  network:
    _target_: monopoly_marl.models.mlp.MLP
    hidden:
    - 4
    separate_critic: false
hybrid:
  name: rules
  buy: true
  answer: true
  bid: false
  jail: false
  debt: false
  learned: false
reward:
  _target_: monopoly_marl.env.rewards.WinReward
  capped_win: 0.0
  shaping: 1.0
  move_cost: 0.003
  discount: null
resources:
  name: debug
  address: null
  nodes: 1
  runners: 0
  envs_per_runner: null
  gpus_per_runner: 0.0
  learners: 1
  learner_threads: 1
  gpus_per_learner: 0.0
  overlap: true
  wait_seconds: 30.0
minutes: null
cpu_minutes: null
samples: 1024
games: null
seed: 0
out: league
init_from: null
seats: null
observation: full
features: null
actions: full
mask_undo: true
sampler: batched
evaluation:
  opponents: null
  times: 1
  games: 4
  final_games: 4
  ladder_games: 0
checkpoint_seconds: 60.0
log_seconds: 0.0
wandb:
  mode: disabled
  project: monopoly-marl
  entity: null
  group: null
  run_name: null
