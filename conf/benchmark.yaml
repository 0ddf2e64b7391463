# `monopoly-marl benchmark`. Any key of `train` can be given too, and goes to every learner.
defaults:
  - rules: bonjour2022
  - resources: local
  - wandb: offline
  - _self_

# Each is an experiment's name, a config file, a finished run, or a folder of runs (one a seed).
learners: [hybrid_ppo, standard_ppo, hybrid_dqn, standard_dqn]
minutes: 5            # of training for each learner and seed, in CPU time, so that compute is equal
seeds: 3              # how many
seed: 0               # the first
parallel: null        # runs at once, a process each; null: one for every core

against: [fp_a, fp_b, fp_c]   # each learner plays these, and they fill the seats that are left
table: null           # the learners that meet at one table; null: all, drawn afresh for each deal
games: 2000           # in each comparison, for each seed
out: runs/benchmark

train:                # keys of `train`, for every learner
  evaluation: {times: 6, games: 200, final_games: 200}
