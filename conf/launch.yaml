# `monopoly-marl launch`. Any key of the command that it launches can be given too.
defaults:
  - cluster: slurm
  - _self_

command: null         # train | sweep | benchmark | evolve | simulate | evaluate | analyze;
                      # null: sweep if sweep= is given, simulate if vary= is, and else train
submit: true          # false: only write the files
check: false          # true: a short job instead, which reports each node's devices and an update
fetch: false          # true: bring home the results of the job that out= launched
name: null            # of the job; null: that of the out folder
include: []           # further files or folders for the job, such as data that your classes read
results: null         # where the job keeps them: a path on the cluster, or s3://BUCKET/NAME;
                      # null: the cluster's usual place (docs/clusters.md)
out: null             # the job's files, here; null names a folder under runs/
