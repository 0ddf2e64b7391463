"""The learner's decisions in order of time, each linked to the same seat's next one."""

import numpy as np

from monopoly_marl.engine.layout import Array
from monopoly_marl.env.batched import Transitions
from monopoly_marl.models.policy import Decisions
from monopoly_marl.training.advantages import FINISHED, PENDING, write_advantages

_NONE = -1


class Rollouts:
    """Gives out batches of `batch` decisions. Any that are left over wait for the next batch."""

    def __init__(self, games: int, seats: int, batch: int) -> None:
        self.batch = batch
        # Beyond a batch: one step can complete a decision in every seat, and leave as many pending.
        self.capacity = batch + 2 * games * seats
        self.size = 0
        self.columns: dict[str, Array] = {
            "reward": np.zeros(self.capacity, np.float32),
            "rounds": np.zeros(self.capacity, np.int64),
            "successor": np.zeros(self.capacity, np.int64),
        }
        self._latest = np.full((games, seats), _NONE)  # each seat's pending decision

    def is_full(self) -> bool:
        return self.size - int(np.count_nonzero(self._latest != _NONE)) >= self.batch

    def add(self, rows: Array, seats: Array, decisions: Decisions) -> None:
        span = slice(self.size, self.size + len(rows))
        for name, values in decisions._asdict().items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            self.columns[name][span] = values
        places, earlier = np.arange(span.start, span.stop), self._latest[rows, seats]
        self.columns["successor"][span] = PENDING
        self.columns["successor"][earlier[earlier != _NONE]] = places[earlier != _NONE]
        self._latest[rows, seats] = places
        self.size = span.stop

    def reward(self, transitions: Transitions) -> None:
        """Attach rewards to the decisions that earned them. Other players' are passed over."""
        places = self._latest[transitions.row, transitions.seat]
        ours = places != _NONE
        self.columns["reward"][places[ours]] = transitions.reward[ours]
        self.columns["rounds"][places[ours]] = transitions.rounds[ours]
        ended = ours & transitions.finished
        self.columns["successor"][places[ended]] = FINISHED
        self._latest[transitions.row[ended], transitions.seat[ended]] = _NONE

    def take(self, gamma: float, gae_lambda: float, rng: np.random.Generator) -> dict[str, Array]:
        """The oldest complete decisions, shuffled, with their advantages and value targets."""
        held = {name: column[: self.size] for name, column in self.columns.items()}
        advantage = np.zeros(self.size, np.float32)
        write_advantages(
            held["reward"], held["rounds"], held["value"], held["successor"],
            gamma, gae_lambda, advantage,
        )  # fmt: skip
        taken = rng.permutation(np.flatnonzero(held["successor"] != PENDING)[: self.batch])
        batch = {name: held[name][taken] for name in ("observation", "action", "logp", "options")}
        batch["advantage"] = advantage[taken]
        batch["value_target"] = advantage[taken] + held["value"][taken]
        self._drop(taken)
        return batch

    def _drop(self, taken: Array) -> None:
        """A decision that stays is later than those taken, and so is its successor."""
        kept = np.delete(np.arange(self.size), taken)
        self.size = len(kept)
        for column in self.columns.values():
            column[: self.size] = column[kept]
        for links in (self.columns["successor"][: self.size], self._latest):
            links[links >= 0] = np.searchsorted(kept, links[links >= 0])
