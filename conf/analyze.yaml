# `monopoly-marl analyze`. Any key here, or in a group's file, can be set as key=value.
defaults:
  - rules: official
  - _self_

study: squares        # squares: the share of rolls that end on each square, exact and counted
jail: short           # short (pay at once) | long (stay as long as the rules allow)
rolls: 10000000       # of real play, to count
seed: 0
out: runs/analyze
