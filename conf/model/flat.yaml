# One score for each action id, as in the paper. Several times slower to train.
defaults:
  - factored
  - _self_

name: flat
head: flat
pass_bias: 6.0          # it competes with hundreds of offers, not with a few kinds of move
