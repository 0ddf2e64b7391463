# Everything in one process, so that breakpoints and tracebacks work.
defaults:
  - local
  - _self_

name: debug
runners: 0
learner_threads: 1
