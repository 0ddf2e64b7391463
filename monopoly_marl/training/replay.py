"""DQN's replay buffer: columns in a ring, so that its memory is bounded and a batch is a gather."""

import numpy as np

from monopoly_marl.engine.layout import Array

Columns = dict[str, Array]


class Replay:
    def __init__(self, capacity: int, rng: np.random.Generator) -> None:
        self.capacity, self.added = capacity, 0
        self._columns: Columns = {}
        self._rng = rng

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, rows: Columns) -> None:
        """Each new row takes the place of the oldest."""
        count = len(rows["action"])
        places = (self.added + np.arange(count)) % self.capacity
        for name, values in rows.items():
            if name not in self._columns:
                self._columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            self._columns[name][places] = values
        self.added += count

    def sample(self, count: int) -> Columns:
        """Uniformly, with replacement."""
        places = self._rng.integers(len(self), size=count)
        return {name: column.take(places, axis=0) for name, column in self._columns.items()}
