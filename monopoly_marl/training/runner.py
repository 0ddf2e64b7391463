"""The rollout actor: a `Sampler` behind RLlib's `EnvRunner` interface."""

from typing import Any

import torch
from ray.rllib.env import INPUT_ENV_SPACES
from ray.rllib.env.env_runner import EnvRunner
from ray.rllib.utils.checkpoints import Checkpointable

from monopoly_marl.engine.layout import Array
from monopoly_marl.env.aec import agent_spaces
from monopoly_marl.models.policy import Policy
from monopoly_marl.training.job import Job
from monopoly_marl.training.modules import MODULE_ID
from monopoly_marl.training.sampler import Sampler
from monopoly_marl.training.tally import Tally


class BatchedRunner(EnvRunner, Checkpointable):
    """It holds no state worth keeping: weights come with every request for a sample.

    RLlib's own way, `sync_weights`, is silently dropped while another update is in flight.
    """

    def __init__(self, *, config: Any, **kwargs: Any) -> None:
        super().__init__(config=config, **kwargs)
        self.job: Job = self.config.env_config["job"]
        if self.worker_index:
            torch.set_num_threads(1)
        self.make_module()
        if self.worker_index or not self.job.runners:
            self.make_env()

    def make_module(self) -> None:
        self.policy = Policy(self.job.config.interface, self.job.config.model)

    def make_env(self) -> None:
        job, index = self.job, self.worker_index
        games, batch = job.envs_per_runner, job.share(index)
        self.sampler = Sampler(job.config, self.policy, games, batch, job.stream(index))

    def sample(self, *, weights: dict[str, Array]) -> tuple[dict[str, Array], Tally]:
        self.policy.network.load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
        return self.sampler.sample()

    def get_spaces(self) -> dict[str, Any]:
        spaces = agent_spaces(self.policy.interface)
        return {INPUT_ENV_SPACES: spaces, MODULE_ID: spaces}

    def assert_healthy(self) -> None:
        assert self.sampler is not None

    def get_metrics(self) -> dict[str, Any]:
        return {}

    def get_state(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

    def set_state(self, state: dict[str, Any]) -> None:
        pass

    def get_ctor_args_and_kwargs(self) -> tuple[tuple[()], dict[str, Any]]:
        return (), {"config": self.config, "worker_index": self.worker_index}
