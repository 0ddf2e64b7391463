# Optuna's TPE proposes each trial. Those that lag behind are stopped early (ASHA).
name: optuna
search: optuna        # grid | random | optuna | pbt
train: {}             # keys of `train` that this space goes with
# Any keys of `train`, groups too. Each has a list of choices, or a range: {uniform: [low, high]},
# {log: [low, high]} or {int: [low, high]}. A space of your own replaces this one.
space:
  algorithm.lr: {log: [2.0e-4, 4.0e-3]}
  algorithm.entropy: {log: [1.0e-3, 3.0e-2]}
  algorithm.gae_lambda: {uniform: [0.7, 0.98]}
  algorithm.minibatch: [512, 1024, 2048]
