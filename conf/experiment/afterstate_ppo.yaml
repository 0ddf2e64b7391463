# PPO on afterstates, by self-play from random weights. No bot plays in training or picks the policy.
model: afterstate
algorithm: ppo
opponents: pushovers
hybrid: none
evaluation:
  opponents: [valuation, evolved]
  separately: true
  keep: latest
  games: 300
  ladder_games: 60
