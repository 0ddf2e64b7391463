# Independent draws, each trained to the end.
defaults:
  - optuna
  - _self_

name: random
search: random
