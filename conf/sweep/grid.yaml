# Every combination of the choices.
name: grid
search: grid
train: {}
space:
  algorithm.lr: [3.0e-4, 1.0e-3, 3.0e-3]
  hybrid: [rules, none]
