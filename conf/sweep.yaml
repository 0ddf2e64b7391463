# `monopoly-marl sweep`. Any key of `train` can be given too, and goes to every trial.
defaults:
  - sweep: optuna
  - resources: local
  - wandb: offline
  - _self_

# A trial's budget is that of `train` (cpu_minutes=, samples= ...); with none, it is one CPU-minute.
# It is scored at each of its evaluations, against evaluation.opponents or else its first opponents.
trials: 16            # for pbt, the population; a grid has one for each of its points
parallel: null        # trials at once, a process each; null: one for every core
finalists: 3          # the best trials, trained afresh beside the config that was swept from...
seeds: 3              # ...on this many new seeds; 0 skips that
final_games: 2000     # to score each of those runs
out: runs/sweep

train:                # keys of `train`, for every trial
  evaluation: {times: 4, games: 300}
  checkpoint_seconds: 15
