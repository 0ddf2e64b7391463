"""Confidence intervals for win rates."""

import math
import operator
from collections.abc import Sequence
from statistics import fmean, stdev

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


def over_seeds(rates: Sequence[float], games: int) -> tuple[float, float]:
    """A 95% interval for the mean of several training seeds' win rates, of `games` games each.

    It is Student's t interval, widened where need be to Wilson's for all the games together: seeds
    that happen to agree, or a single seed, don't make a rate certain.
    """
    mean, reach = fmean(rates), _t_reach(rates)
    low, high = wilson(mean, games * len(rates))
    return max(0.0, min(low, mean - reach)), min(1.0, max(high, mean + reach))


def difference_over_seeds(
    first: Sequence[float], second: Sequence[float], games: int, same_table: bool
) -> tuple[float, float]:
    """As `over_seeds`, for the mean of first less that of second: paired, if as many of each.

    The least width is that of Newcombe 1998: the two Wilson intervals' reaches, added in squares,
    or outright for players at the same table, where one's win is the other's loss.
    """
    if len(first) == len(second):
        reach = _t_reach([ours - theirs for ours, theirs in zip(first, second, strict=True)])
    else:
        reach = math.hypot(_t_reach(first), _t_reach(second))
    (down, up), (their_down, their_up) = (
        [abs(end - fmean(rates)) for end in wilson(fmean(rates), games * len(rates))]
        for rates in (first, second)
    )
    add = operator.add if same_table else math.hypot
    below, above = (max(reach, add(*two)) for two in ((down, their_up), (up, their_down)))
    lead = fmean(first) - fmean(second)
    return max(-1.0, lead - below), min(1.0, lead + above)


def _t_reach(values: Sequence[float]) -> float:
    from scipy.special import stdtrit

    count = len(values)
    return float(stdtrit(count - 1, 0.975)) * stdev(values) / count**0.5 if count > 1 else 0.0
