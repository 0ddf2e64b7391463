"""Every batch that passes from a sampler to a loss, with its columns and shapes.

A batch is a dict of columns with a row for each sample. Its columns are NumPy arrays until a
learner makes tensors of them, so each type takes the kind of column, as in `PPOBatch[Tensor]`.
B is its rows, F the size of an observation, and W the 64-bit words of a packed action mask.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, NotRequired, TypedDict, TypeVar

import numpy as np

from monopoly_marl.engine.layout import Array

Column = TypeVar("Column")
Batch = Mapping[str, Any]  # any of those below, or that of a user's algorithm

# In `Rollout["successor"]`.
FINISHED = -1  # the seat has won or lost
PENDING = -2  # the seat's next decision hasn't been made yet


class ModuleID(NamedTuple):
    """One network of one league member. Each is an RLlib module, with batches of its own."""

    member: str
    network: str

    def __str__(self) -> str:
        return f"{self.member}-{self.network}"


class Rollout(TypedDict):
    """N decisions among action ids, in order of time, from many games at once."""

    observation: Array  # float32[N, F]
    action: Array  # int64[N]
    reward: Array  # float32[N]: from this decision to the same seat's next
    rounds: Array  # int64[N]: the discount's exponent between those two
    successor: Array  # int64[N]: the row of that next decision, FINISHED or PENDING
    logp: NotRequired[Array]  # float32[N], from a stochastic policy, as are the next two
    value: NotRequired[Array]  # float32[N]
    options: NotRequired[Array]  # [N, ...]: what the head needs of the mask to score the action
    legal: NotRequired[Array]  # int64[N, W], from a greedy policy


class Episodes(NamedTuple):
    """Whole games of afterstate play, end to end: T positions and C choices, in G games."""

    positions: Array  # [T] `Position` records
    values: Array  # [T, 4]: each seat's chance of winning, by the network that played
    luck: Array  # [T, 4]: what the throw from each added to those chances, by chance
    explored: Array  # bool[T]: a random move came next
    ends: Array  # [G]: where each game's positions stop
    results: Array  # [G, 4]: 1 for the winner
    truncated: Array  # bool[G]: stopped by `algorithm.max_rounds`, rather than by the rules
    has_bots: Array  # bool[G]: one of `opponents.bots` was at the table
    has_pushover: Array  # bool[G]: so was a bargainer that accepts losses
    choices: Array  # [C] `Choice` records of the member's actor, with `next_step` counted in T
    choice_games: Array  # [C]: the game of each


class PPOBatch(TypedDict, Generic[Column]):
    observation: Column  # float32[B, F]
    action: Column  # int64[B]
    options: Column  # as in `Rollout`
    logp: Column  # float32[B]: of the action, when it was sampled
    advantage: Column  # float32[B]
    value_target: Column  # float32[B]


class DQNBatch(TypedDict, Generic[Column]):
    observation: Column  # float32[B, F]
    action: Column  # int64[B]
    reward: Column  # float32[B]: the n-step return
    rounds: Column  # int64[B]: the discount's exponent over those steps
    finished: Column  # bool[B]: the seat won or lost within them
    next_observation: Column  # float32[B, F]
    next_legal: Column  # int64[B, W]


class ValueBatch(TypedDict, Generic[Column]):
    position: Column  # uint8[B, 96]: a `Position` record's bytes. Learners make the features
    target: Column  # float32[B, 4]: each seat's lambda-return


class ActorBatch(TypedDict, Generic[Column]):
    features: Column  # float32[B, K, ACTOR_FEATURES], of up to K candidates
    prior: Column  # float32[B, K]: their scores over the temperature, and -inf past the last
    chosen: Column  # [B]: the candidate that was played
    probability: Column  # float32[B]: of that one, when it was sampled
    advantage: Column  # float32[B]


class AnswerBatch(TypedDict, Generic[Column]):
    features: Column  # float32[B, DEAL_FEATURES + PRICE_FEATURES], of an offer that was made
    accepted: Column  # float32[B]: 1 or 0


def join(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def select(batch: Batch, rows: Array) -> Batch:
    """Return some rows of a batch, by their indices or a bool mask."""
    return {name: column[rows] for name, column in batch.items()}


def row_count(batch: Batch) -> int:
    return len(next(iter(batch.values())))
