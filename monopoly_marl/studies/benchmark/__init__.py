"""Learners trained at equal compute and compared as in Bonjour et al. 2022. Start at `study`."""
