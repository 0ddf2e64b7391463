"""Training on RLlib. `run` is the loop; `sampler` makes the batches; `ppo` and `dqn` learn."""

from monopoly_marl.cluster.local import confine_ray

confine_ray()  # before any module here can import Ray
