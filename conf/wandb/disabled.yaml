# Metrics go to metrics.jsonl alone.
defaults:
  - offline
  - _self_

mode: disabled
