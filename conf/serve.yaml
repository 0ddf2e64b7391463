# `monopoly-marl serve`. The `cluster` keys are for studies sent to Slurm, as in `launch`.
defaults:
  - cluster: slurm
  - _self_

host: 127.0.0.1       # on any other address, every request needs the token that is printed
port: 8000            # 0: any that is free
names: []             # further host names that browsers will know this machine by
runs: runs            # read, for run folders, policies, genomes and game records
out: runs/serve       # written: the database of games and studies, and the studies' work
players: []           # further players to offer, as Python bots and exported files, which are code
poll_seconds: 20      # between looks at Slurm's queue

limits:
  games: 100          # kept at once
  jobs: 10            # studies that are waiting or running
  studies: 1000       # kept at once
  points: 200         # in a study
  study_games: 100000000   # in a study, over all its points
  upload_mib: 32      # a file of studies. A game record has its own limit, of 8 MiB
