"""A `Policy` as an RLlib module, once for each sampler."""

import logging
from typing import Any, Self

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor

from monopoly_marl.config.train import TrainConfig
from monopoly_marl.models.heads import entropy_of
from monopoly_marl.models.policy import Policy

MODULE_ID = "learner"
OPTIONS = "options"  # a column of the batched sampler's: see `Head.sample`

# RLlib warns of its own API's changes in every process, and a user can do nothing about those.
for logger in ("ray.rllib.algorithms.algorithm_config", "ray._common.deprecation"):
    logging.getLogger(logger).setLevel(logging.ERROR)


class Scored:
    """All that RLlib's PPO loss asks of a distribution, for actions that are already scored."""

    def __init__(self, scored: tuple[Tensor, Tensor]) -> None:
        self.scored = scored

    @classmethod
    def from_logits(cls, scored: tuple[Tensor, Tensor]) -> Self:
        return cls(scored)

    def logp(self, actions: Tensor) -> Tensor:
        return self.scored[0]

    def entropy(self) -> Tensor:
        return self.scored[1]


class _PolicyModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        config: TrainConfig = self.model_config["train"]
        self.policy = Policy(config.interface, config.model)

    def train(self, mode: bool = True) -> Self:
        """Always in `eval` mode: with dropout, say, PPO's ratios would measure noise."""
        return super().train(False)

    def get_train_action_dist_cls(self) -> type:
        return Scored


class BatchedModule(_PolicyModule):
    """Only ever trained: the runners sample with the bare `Policy`."""

    def _forward_train(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        scores, values = self.policy.score(batch[Columns.OBS])
        scored = self.policy.head.evaluate(scores, batch[OPTIONS], batch[Columns.ACTIONS])
        return {Columns.ACTION_DIST_INPUTS: scored, Columns.EMBEDDINGS: values}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        return self.policy.score(batch[Columns.OBS])[1] if embeddings is None else embeddings

    def get_exploration_action_dist_cls(self) -> type:
        return Scored


class StockModule(_PolicyModule):
    """Takes the PettingZoo observation, and gives RLlib masked logits to sample from."""

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        return {Columns.ACTION_DIST_INPUTS: self._distribution(batch)[0]}

    def _forward_train(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        log_probabilities, values = self._distribution(batch)
        logp = log_probabilities.gather(1, batch[Columns.ACTIONS].long()[:, None])[:, 0]
        scored = logp, entropy_of(log_probabilities)
        return {Columns.ACTION_DIST_INPUTS: scored, Columns.EMBEDDINGS: values}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        if embeddings is not None:
            return embeddings
        with torch.no_grad():
            return self.policy.score(batch[Columns.OBS]["observation"])[1]

    def _distribution(self, batch: dict[str, Any]) -> tuple[Tensor, Tensor]:
        scores, values = self.policy.score(batch[Columns.OBS]["observation"])
        return self.policy.head(scores, batch[Columns.OBS]["action_mask"].bool()), values
