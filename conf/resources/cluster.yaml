# A running Ray cluster: the one in RAY_ADDRESS, or else the one that this machine is a node of.
defaults:
  - local
  - _self_

name: cluster
address: auto
