# Sent as it happens. It needs `wandb login`, or WANDB_API_KEY.
defaults:
  - offline
  - _self_

mode: online
