# `monopoly-marl replay`. The record names its own rules.

file: ""              # a game record
out: runs/replay
