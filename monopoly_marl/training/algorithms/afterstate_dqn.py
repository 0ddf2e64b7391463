"""DQN on afterstates: play the best candidate, and learn positions' values from a replay buffer.

A candidate's Q-value is the value of the position that it leads to. Targets are lambda-returns,
worked out once by the network that played the game, which so stands in for a target network.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from monopoly_marl.afterstates.positions import SEATS, Head, Position
from monopoly_marl.config.schemas.agent import NETWORK, RARE_NETWORK
from monopoly_marl.config.schemas.algorithms import AfterstateConfig, AlgorithmConfig
from monopoly_marl.config.validation import Fraction, schema
from monopoly_marl.engine.jit import kernel
from monopoly_marl.engine.layout import Array
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.training.algorithms.base import AfterstateAlgorithm, Loss, Networks, Schedule
from monopoly_marl.training.algorithms.buffers import OffPolicyConfig, ReplayBuffer, Update
from monopoly_marl.training.sampling.batches import Batch, Episodes, ValueBatch, select

if TYPE_CHECKING:
    from torch import Tensor, nn, optim


@schema
class AfterstateDQNConfig(OffPolicyConfig, AfterstateConfig):
    td_lambda: Fraction
    optimizer: Literal["soap", "adam"]

    def __post_init__(self) -> None:
        OffPolicyConfig.__post_init__(self)
        AfterstateConfig.__post_init__(self)


class AfterstateDQN(AfterstateAlgorithm):
    Config: ClassVar[type[AlgorithmConfig]] = AfterstateDQNConfig
    stochastic = False
    displayed: ClassVar = {"dqn/epsilon": ("epsilon", "{:.2f}")}
    keys: AfterstateDQNConfig

    @cached_property
    def replay(self) -> ReplayBuffer:
        return ReplayBuffer(self.keys, self.rng, self.learners)

    @cached_property
    def rules(self) -> Ruleset:
        return Ruleset(self.config.rules)

    def schedule(self, done: float) -> Schedule:
        return super().schedule(done) | {"epsilon": self.keys.epsilon_at(done)}

    def targets(self, episodes: Episodes, rng: np.random.Generator) -> dict[str, Batch]:
        """Pair positions with lambda-returns, by network, for the replay buffer.

        Throws are much alike, so only a share is kept. Positions before a random move are left out.
        So are games with a pushover and, with `learn_from=league`, those with a bot. The network
        isn't told who plays a seat, so it would mark down the positions of a weaker player.
        """
        positions = episodes.positions
        batch: ValueBatch[Array] = {
            "position": positions.view(np.uint8).reshape(-1, positions.itemsize),
            "target": lambda_returns(episodes, self.keys.td_lambda),
        }
        is_open = positions["head"] == Head.OPEN
        kept = (is_open | (rng.random(len(positions)) < self.keys.kept_throws)) & ~episodes.explored
        misleads = episodes.has_pushover | episodes.has_bots & (self.keys.learn_from == "league")
        kept &= np.repeat(~misleads, np.diff(episodes.ends, prepend=0))
        batches = {NETWORK: select(batch, kept)}
        if self.config.hybrid.learned:  # purchases and answers lead only to open positions
            batches[RARE_NETWORK] = select(batch, kept & is_open)
        return batches

    def updates(self, network: str, batch: Batch) -> Iterator[Update]:
        """Add the batch to the replay buffer, and draw the minibatches that are now due."""
        self.replay.add(network, batch)
        return self.replay.draw(network, self.minibatch_size(network))

    def loss(self, networks: Networks, batch: Any, schedule: Schedule) -> Loss:
        """Return `value_loss` for a `ValueBatch`. On a CPU, a kernel gives the same, faster."""
        from monopoly_marl.models.policies.afterstate import compiled, scores

        network, packed, target = networks.trained, batch["position"], batch["target"]
        if not (packed.is_cpu and compiled.fits_kernel(network)):
            return value_loss(scores.packed_logits(network, packed, self.rules), target)
        positions = packed.numpy().view(Position.dtype)[:, 0]
        loss, error = compiled.cross_entropy(network, positions, target.numpy(), self.rules)
        return loss, {"value/error": error}

    def optimizer(self, parameters: Iterable[nn.Parameter]) -> optim.Optimizer:
        from torch.optim import Adam

        from monopoly_marl.training.algorithms.soap import Soap

        if self.keys.optimizer == "soap":
            return Soap(parameters, self.keys.lr)
        return Adam(parameters, lr=self.keys.lr, betas=(0.9, 0.99), fused=True)


def value_loss(logits: Tensor, target: Tensor) -> Loss:
    """Compute the cross-entropy of the network's chances of winning against their targets.

    L = -mean over positions of the sum over seats of target * log softmax(logits). Both are [B, 4].
    """
    error = (logits.detach().softmax(-1) - target).abs().sum(-1).mean() / 2
    return -(target * logits.log_softmax(-1)).sum(-1).mean(), {"value/error": error}


def lambda_returns(episodes: Episodes, td_lambda: float) -> Array:
    """Compute each position's lambda-return [T, 4] (Sutton and Barto 2018, section 12.1).

    G[t] = (1 - l) V[t+1] + l G[t+1] - luck[t], with no discount, and a game ends on its result.
    The weight l is that of position t+1, from `trace_weights`.
    """
    returns = np.zeros_like(episodes.values)
    weights = trace_weights(episodes, td_lambda)
    _write_returns(
        episodes.values, episodes.luck, weights, episodes.ends, final_returns(episodes), returns
    )
    return returns


def trace_weights(episodes: Episodes, td_lambda: float) -> Array:
    """Return each position's weight [T] on the return after it, against its own value.

    That is lambda at a throw, and 1 between throws. Before a random move it is 0, since what
    followed says nothing of how the players would have played.
    """
    is_throw = episodes.positions["head"] == Head.THROW
    return np.where(episodes.explored, 0.0, np.where(is_throw, td_lambda, 1.0))


def final_returns(episodes: Episodes) -> Array:
    """Return each game's result [G, 4], averaged with its last values if it was truncated."""
    blended = (episodes.results + episodes.values[episodes.ends - 1]) / 2
    return np.where(episodes.truncated[:, None], blended, episodes.results)


@kernel
def _write_returns(
    values: Array, luck: Array, weights: Array, ends: Array, finals: Array, out: Array
) -> None:
    """Run the recursion of `lambda_returns` backwards through each game, into `out`."""
    for game, end in enumerate(ends):
        for seat in range(SEATS):
            ahead = finals[game, seat]
            for step in range(end - 1, ends[game - 1] - 1 if game else -1, -1):
                out[step, seat] = ahead = ahead - luck[step, seat]
                ahead = (1 - weights[step]) * values[step, seat] + weights[step] * ahead
