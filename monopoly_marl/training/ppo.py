"""PPO on RLlib: what both samplers share, and the training step of the batched one."""

import tempfile
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import ray
from ray.exceptions import RayTaskError
from ray.rllib.algorithms.ppo import PPO, PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.policy.sample_batch import MultiAgentBatch, SampleBatch
from ray.rllib.utils.metrics import LEARNER_RESULTS

from monopoly_marl.engine.layout import Array
from monopoly_marl.errors import InputError
from monopoly_marl.training.job import Job
from monopoly_marl.training.learner import LOSSES, Learner
from monopoly_marl.training.modules import MODULE_ID, OPTIONS, BatchedModule
from monopoly_marl.training.runner import BatchedRunner
from monopoly_marl.training.tally import Tally

T = TypeVar("T")
Sample = tuple[dict[str, Array], Tally]


def rllib_config(job: Job, module: type) -> PPOConfig:
    ppo = job.config.algorithm
    return (
        PPOConfig()
        .environment(env_config={"job": job}, disable_env_checking=True)
        .env_runners(num_env_runners=job.runners, sample_timeout_s=None)
        .fault_tolerance(restart_failed_env_runners=False)
        .multi_agent(policies={MODULE_ID}, policy_mapping_fn=lambda *args, **kwargs: MODULE_ID)
        .rl_module(rl_module_spec=RLModuleSpec(module, model_config={"train": job.config}))
        .learners(num_learners=0, learner_class=Learner)
        .training(
            train_batch_size_per_learner=ppo.batch,
            minibatch_size=ppo.minibatch,
            num_epochs=ppo.epochs,
            lr=ppo.lr,
            entropy_coeff=ppo.entropy,
            clip_param=ppo.clip,
            vf_loss_coeff=ppo.value_weight,
            vf_clip_param=float("inf"),
            grad_clip=ppo.max_grad_norm,
            grad_clip_by="global_norm",
            gamma=ppo.gamma,
            lambda_=ppo.gae_lambda,
            use_kl_loss=False,
        )
        .reporting(log_gradients=False)
        .debugging(seed=(job.config.seed + job.first_iteration) % 2**31, log_sys_usage=False)
    )


class MonopolyPPO(PPO):
    """What the training loop needs of an algorithm."""

    def iterate(self, progress: float) -> tuple[Tally, dict[str, float]]:
        """Sample a batch and learn from it, `progress` of the way through the budget."""
        ppo = self.config.env_config["job"].config.algorithm
        lr = ppo.lr * (1 - progress * (1 - ppo.lr_decay_to))
        entropy = ppo.entropy * (1 - progress * (1 - ppo.entropy_decay_to))
        self.on_learner(lambda learner: learner.set_schedule(lr, entropy))
        try:
            result = self.train()
        except RayTaskError as error:
            raise error.cause if isinstance(error.cause, InputError) else error from None
        losses = result[LEARNER_RESULTS][MODULE_ID]
        metrics = {name: float(losses[key]) for key, name in LOSSES.items()}
        return self.tally_of(result), metrics | {"ppo/lr": lr, "ppo/entropy_bonus": entropy}

    def tally_of(self, result: dict[str, Any]) -> Tally:
        raise NotImplementedError

    def restore_learner(self, weights: dict[str, Any], optimizer_state: dict[str, Any]) -> None:
        self.on_learner(lambda learner: learner.restore(weights, optimizer_state))

    def on_learner(self, function: Callable[[Learner], T]) -> T:
        return next(iter(self.learner_group.foreach_learner(function))).get()

    def _setup_logdir(self) -> None:
        """Nothing is logged there, and the default leaves a folder in ~/ray_results every run."""
        self._logdir = tempfile.gettempdir()


class BatchedPPO(MonopolyPPO):
    """Runners sample the next batch while the learner learns from this one.

    So a batch is always one update old, which PPO's ratio corrects for. Being always exactly one,
    it keeps a run repeatable.
    """

    _requested = False
    _ahead: Sample

    @classmethod
    def for_job(cls, job: Job) -> "BatchedPPO":
        config = (
            rllib_config(job, BatchedModule)
            .env_runners(env_runner_cls=BatchedRunner, create_local_env_runner=True)
            .env_runners(merge_env_runner_states=False, broadcast_env_runner_states=False)
            .learners(add_default_connectors_to_learner_pipeline=False)
        )
        return cls(config)

    def training_step(self) -> None:
        samples = self._collect()
        self._tally: Tally = Counter()
        for _, tally in samples:
            self._tally.update(tally)
        results = self.learner_group.update(
            batch=_training_batch([columns for columns, _ in samples]),
            num_epochs=self.config.num_epochs,
            minibatch_size=self.config.minibatch_size,
            shuffle_batch_per_epoch=True,
        )
        self.metrics.aggregate(results, key=LEARNER_RESULTS)

    def tally_of(self, result: dict[str, Any]) -> Tally:
        return self._tally

    def _collect(self) -> list[Sample]:
        """Take the runners' samples, in their order, and set them to work on the next."""
        weights = {name: value.numpy() for name, value in self.on_learner(Learner.weights).items()}
        if not self.config.num_env_runners:  # the same batches as one runner would give
            ready = self._ahead if self._requested else self.env_runner.sample(weights=weights)
            self._ahead = self.env_runner.sample(weights=weights)
            self._requested = True
            return [ready]
        runners, request = self.env_runner_group, {"weights": ray.put(weights)}
        if not self._requested:
            runners.foreach_env_runner_async("sample", tag="sample", kwargs=request)
            self._requested = True
        replies = runners.fetch_ready_async_reqs(tags="sample", timeout_seconds=None)
        runners.foreach_env_runner_async("sample", tag="sample", kwargs=request)
        return [sample for _, sample in sorted(replies, key=lambda reply: reply[0])]


def _training_batch(parts: list[dict[str, Array]]) -> MultiAgentBatch:
    """Each runner's part is shuffled already, and every game is as good as any other."""
    columns = parts[0]
    if len(parts) > 1:
        columns = {name: np.concatenate([part[name] for part in parts]) for name in columns}
    advantage = columns["advantage"]
    batch = {
        Columns.OBS: columns["observation"],
        OPTIONS: columns["options"],
        Columns.ACTIONS: columns["action"],
        Columns.ACTION_LOGP: columns["logp"],
        Columns.ACTION_DIST_INPUTS: columns["logp"],  # read by the loss, but used only for exact KL
        Columns.ADVANTAGES: (advantage - advantage.mean()) / (advantage.std() + 1e-8),
        Columns.VALUE_TARGETS: columns["value_target"],
    }
    return MultiAgentBatch({MODULE_ID: SampleBatch(batch)}, len(advantage))
