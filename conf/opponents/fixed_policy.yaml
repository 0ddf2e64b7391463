# The three bots of Bonjour et al. 2022. They sell at any price, so beating them is a first step.
name: fixed_policy
# Anything that `evaluate` seats. One for each other seat sit one each; otherwise every seat draws.
bots: [fp_a, fp_b, fp_c]
