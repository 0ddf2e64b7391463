"""Confidence intervals for win rates."""

import numpy as np

from monopoly_marl.engine.layout import Array

Z95 = 1.959964


def wilson(rate: float, trials: float) -> tuple[float, float]:
    """The 95% score interval of Wilson 1927, which stays honest at rates near 0 and 1."""
    shrink = Z95**2 / trials
    centre = (rate + shrink / 2) / (1 + shrink)
    half = (shrink * rate * (1 - rate) + shrink**2 / 4) ** 0.5 / (1 + shrink)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))


def clustered_interval(wins: Array, games: Array) -> tuple[float, float]:
    """A 95% interval from the wins [D] and games [D] of D deals.

    The games of one deal share their dice, so they aren't independent trials. The variance of the
    rate p is estimated between deals, as D / (D - 1) * sum((wins - p * games)^2) / sum(games)^2,
    and Wilson's interval is given the p (1 - p) / variance trials that it amounts to (Kish 1965).
    """
    total, deals = int(games.sum()), np.count_nonzero(games)
    rate = float(wins.sum() / total)
    spread = float(((wins - rate * games) ** 2).sum())
    if deals < 2 or spread < 1e-9:
        return wilson(rate, total)
    variance = deals / (deals - 1) * spread / total**2
    return wilson(rate, rate * (1 - rate) / variance)
