"""Which games are played, and who sits where."""

from enum import IntEnum

import numpy as np

from monopoly_marl.engine.layout import Array


class Purpose(IntEnum):
    """Each has streams of its own, so no user's seed makes two of them play the same games."""

    TRAINING = 1
    SELECTION = 2  # choosing the best snapshot
    REPORT = 3  # a run's closing table
    EVALUATION = 4


class Draws:
    """Seeds of games, and line-ups of entrant 0 against a pool of entrants 1 to `pool`."""

    def __init__(self, purpose: Purpose, seed: int, pool: int, seats: int, *stream: int) -> None:
        sequence = np.random.SeedSequence(seed, spawn_key=(purpose, *stream))
        self._seeds, self._pool, self._order = map(np.random.default_rng, sequence.spawn(3))
        self.pool, self.seats = pool, seats

    def seeds(self, count: int) -> Array:
        return self._seeds.integers(2**63, size=count)

    def lineups(self, count: int) -> Array:
        """[count, seats], in random order. A pool that just fills the table sits one each."""
        lineups = np.tile(np.arange(self.seats), (count, 1))
        if self.pool != self.seats - 1:
            lineups[:, 1:] = self._pool.integers(1, self.pool + 1, (count, self.seats - 1))
        return self._order.permuted(lineups, axis=1)

    def rotations(self, games: int) -> tuple[Array, Array]:
        """Seeds and line-ups in which each deal is played once in every rotation of the seats."""
        deal, turned = np.divmod(np.arange(games), self.seats)
        deals = int(deal[-1]) + 1
        seats = (np.arange(self.seats) + turned[:, None]) % self.seats
        return self.seeds(deals)[deal], self.lineups(deals)[deal[:, None], seats]
