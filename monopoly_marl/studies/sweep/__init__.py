"""Hyperparameter sweeps on Ray Tune. Start at `study`."""

from monopoly_marl.cluster.local import confine_ray

confine_ray()  # before any module here can import Ray
