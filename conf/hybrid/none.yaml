# The network makes every decision.
defaults:
  - rules
  - _self_

name: none
buy: false
answer: false
