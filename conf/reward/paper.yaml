# Bonjour et al. 2022: at each decision, own net worth over the sum of the other live players'.
_target_: monopoly_marl.env.rewards.PaperReward
outcome: 0.0   # paid for a win and taken for a loss, in place of that: 0 for their PPO, 10 for their DDQN
