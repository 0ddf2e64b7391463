# For afterstate PPO: the bargainers, and a few seats that make no offer and accept a loss.
# Without those, the answer model learns that nobody ever does.
defaults:
  - bargainers
  - _self_

name: pushovers
league:
  bargainers:
    pushovers:
      share: 0.05          # of the bargainers' seats
      losses: [0.4, 0.8]   # the most that one gives up, in log odds; each seat draws one
