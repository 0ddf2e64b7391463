# This machine. Ray starts by itself, on loopback only. The runners sample while the learner learns.
name: local
runners: null           # rollout actors; null: half the cores, up to 8; 0: none, and no Ray cluster
learner_threads: null   # null: the other cores, up to 8
envs_per_runner: null   # games played at once; null: one for every 16 samples of a runner's share
                        # of the batch, or 32 under sampler=pettingzoo
