"""What is kept of some games. All of it is whole numbers, so any order of adding gives the same."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Self

import numpy as np

from monopoly_marl.engine.layout import Array

GINI_UNIT = 2**20


@dataclass(frozen=True)
class Counts:
    games: int = 0
    rolls: int = 0
    unfinished: int = 0
    lengths: dict[int, int] = field(default_factory=dict)  # games, by their number of rounds
    wins: list[int] = field(default_factory=list)  # by seat, as is the next
    outright_wins: list[int] = field(default_factory=list)
    gini: list[int] = field(default_factory=list)  # sums by mark, in GINI_UNITs...
    gini_squared: list[int] = field(default_factory=list)  # ...and of their squares

    @classmethod
    def of(cls, games: Array, seats: int, gini: Array) -> Self:
        """From games that are over, and their Gini coefficients [marks, games]."""
        won, units = games["rank"][:, :seats] == 1, (gini * GINI_UNIT).round().astype(np.int64)
        return cls(
            games=len(games),
            rolls=int(games["rolls"].sum()),
            unfinished=int(games["capped"].sum()),
            lengths=Counter(games["this_round"].tolist()),
            wins=won.sum(axis=0).tolist(),
            outright_wins=won[~games["capped"]].sum(axis=0).tolist(),
            gini=units.sum(axis=1).tolist(),
            gini_squared=(units**2).sum(axis=1).tolist(),
        )

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.games + other.games,
            self.rolls + other.rolls,
            self.unfinished + other.unfinished,
            Counter(self.lengths) + Counter(other.lengths),
            _add(self.wins, other.wins),
            _add(self.outright_wins, other.outright_wins),
            _add(self.gini, other.gini),
            _add(self.gini_squared, other.gini_squared),
        )


def _add(ours: list[int], theirs: list[int]) -> list[int]:
    return [a + b for a, b in zip_longest(ours, theirs, fillvalue=0)]
