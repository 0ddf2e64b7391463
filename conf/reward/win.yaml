# The win, shaped by the share of net worth.
_target_: monopoly_marl.env.rewards.WinReward
capped_win: 0.0    # for leading at the round cap; paying for it teaches agents to stall
shaping: 1.0       # weight of the change in share of net worth
move_cost: 0.003   # for each optional move, against churn
discount: null     # of the potential, a round; null: algorithm.gamma, so that shaping adds no bias
                   # where the algorithm discounts by round too
