# Chooses a move in steps: its kind, the deed, the other deed or the buyer, and the price.
name: factored
head: factored
pass_bias: 2.0          # PPO: added to the score of passing, so that early play isn't all churn
dueling: true           # DQN: the network's value is added to every Q-value
network:                # for your own: model.network._target_=my_file.MyNetwork
  _target_: monopoly_marl.models.mlp.MLP
  hidden: [256, 128]
  separate_critic: false
