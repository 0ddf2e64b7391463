# For model=afterstate: the policy itself, its past, and itself with other ways of bargaining.
# Copies that all bargain alike settle on deals that no outsider would make.
defaults:
  - league
  - _self_

name: bargainers
bots: []               # add anything that `evaluate` seats; they then share the weight `fixed`
league:
  self_play: 0.25
  prioritised: 0.15
  forgotten: 0.0
  bargainers:          # one for each combination, with the main agent's latest weights
    weight: 0.6
    margins: [0.03, 0.1, 0.25]   # see model.bargaining; each concedes as much as its margin
    fairness: [0.0, 0.5, 0.9]
    deals: [1, 2, 4]
    pushovers: null    # see pushovers.yaml
  mixed_tables: 1.0
  main_exploiters: {count: 0}
  league_exploiters: {count: 0}
  pool: 12
  cast: 4
  recast_every: 16
