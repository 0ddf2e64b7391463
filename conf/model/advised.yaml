# Starts out playing as the `valuation` bot does. It needs observation=appraised, and suits PPO.
name: advised
head: factored
pass_bias: 0.5
dueling: true
network:
  _target_: monopoly_marl.models.advised.Advised
  hidden: [256, 128]
  separate_critic: false
  trust: 5.0            # added to the score of each choice that the bot advises
