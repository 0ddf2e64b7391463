"""A policy: an interface to the game, a network, and a head."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from monopoly_marl.config.agent import InterfaceConfig, ModelConfig
from monopoly_marl.config.plugins import build_plugin
from monopoly_marl.engine.layout import Array
from monopoly_marl.env.batched import BatchedEnv
from monopoly_marl.env.interface import Interface
from monopoly_marl.errors import InputError
from monopoly_marl.models.factors import LEVELS
from monopoly_marl.models.heads import HEADS, Head


class Decisions(NamedTuple):
    observation: Array
    action: Array
    logp: Array
    options: Array  # what the head needs of the mask to score the action again
    value: Array


class Policy(nn.Module):
    def __init__(self, interface: InterfaceConfig, model: ModelConfig) -> None:
        super().__init__()
        self.interface = Interface(interface)
        self.model = model
        self.head: Head = HEADS[model.head](self.interface.actions, model.pass_bias)
        sizes = self.interface.observation_size, self.head.outputs
        self.network = build_plugin(model.network, nn.Module, "model.network", *sizes)
        self._check_network()

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        """Log-probabilities [B, A], -inf where illegal, from float32 [B, F] and bool [B, A]."""
        mask = action_mask.bool()
        return self.head(self.score(observation)[0], mask).masked_fill(~mask, -torch.inf)

    def score(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """The head's scores [B, outputs], and the values [B]."""
        scores, values = self.network(observation)
        return scores + self.head.prior, values

    @torch.inference_mode()
    def decide(self, env: BatchedEnv, rows: Array) -> Decisions:
        """Sample an action for the actor in each row, by the actor's own stream of chance."""
        observation = env.observe(rows, self.interface)
        scores, values = self.score(torch.from_numpy(observation).to(self.head.prior.device))
        sampled = self.head.sample(
            scores.cpu().numpy(), env.legal[rows], env.uniforms(rows, LEVELS)
        )
        return Decisions(observation, *sampled, values.cpu().numpy())

    @torch.inference_mode()
    def act(self, observation: Mapping[str, Array], rng: np.random.Generator | None = None) -> int:
        """Sample an action for one observation of the environment that `env` makes."""
        features, mask = observation["observation"], observation["action_mask"]
        expected = self.interface.observation_size, self.interface.actions
        if (len(features), len(mask)) != expected:
            raise InputError(
                f"this policy takes {expected[0]} numbers and {expected[1]} action ids, not "
                f"{len(features)} and {len(mask)}; policy.env() makes the environment it knows"
            )
        if not mask.any():
            raise InputError("no action is legal: the agent has finished, or another is to decide")
        batch = (
            torch.tensor(array[None], device=self.head.prior.device) for array in (features, mask)
        )
        chances = self(*batch)[0].double().softmax(-1).cpu().numpy()
        return int((rng or np.random.default_rng()).choice(len(chances), p=chances))

    def env(self, **arguments: Any) -> Any:
        """`monopoly_v0.env(**arguments)` with this policy's observation, actions and rules."""
        from pettingzoo.utils import OrderEnforcingWrapper

        from monopoly_marl.env.wrappers import env_for

        return OrderEnforcingWrapper(env_for(self.interface.config, **arguments))

    def _check_network(self) -> None:
        self.network.eval()
        with torch.no_grad():
            result = self.network(torch.zeros(2, self.interface.observation_size))
        parts = result if isinstance(result, tuple) else (result,)
        shapes = [tuple(getattr(part, "shape", ())) for part in parts]
        if shapes != [(2, self.head.outputs), (2,)]:
            raise InputError(
                f"model.network: {type(self.network).__name__} must return scores [B, "
                f"{self.head.outputs}] and values [B]; for B = 2 it returned shapes {shapes}"
            )
