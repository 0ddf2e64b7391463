# Starts out playing as observation=appraised advises. It needs that, and suits PPO.
name: advised
head: factored
pass_bias: 0.5
dueling: true
network:
  _target_: monopoly_marl.models.advised.Advised
  hidden: [256, 128]
  separate_critic: false
  trust: 8.0            # added to the score of each choice that is advised
