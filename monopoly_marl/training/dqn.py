"""Double DQN on RLlib: what both samplers share, and the training step of the batched one."""

from collections import defaultdict

import numpy as np
from ray.rllib.algorithms import AlgorithmConfig
from ray.rllib.algorithms.dqn import DQN
from ray.rllib.core.columns import Columns as Named

from monopoly_marl.config.algorithms import DQNConfig
from monopoly_marl.training.batched import BatchedTrainer
from monopoly_marl.training.job import Job
from monopoly_marl.training.learners import DQNLearner
from monopoly_marl.training.modules import DQNModule
from monopoly_marl.training.replay import Columns, Replay
from monopoly_marl.training.trainer import Network, Trainer

_MOST_DRAWN = 16384  # at once, so that a high replay ratio takes no more memory than a low one


class DQNTrainer(Trainer, DQN):
    LEARNER = DQNLearner

    @classmethod
    def rllib_config(cls, job: Job) -> AlgorithmConfig:
        return super().rllib_config(job).training(double_q=True, td_error_loss_fn="huber")

    def setup(self, config: AlgorithmConfig) -> None:
        """Each network has a buffer of its own. It takes memory only as it fills."""
        super().setup(config)
        dqn = self.job.algorithm(DQNConfig)
        rng = np.random.default_rng([self.job.config.seed, self.job.first_iteration])
        self.replays: dict[Network, Replay] = defaultdict(lambda: Replay(dqn.replay, rng))
        self._owed: dict[Network, float] = defaultdict(float)  # draws, to keep to the replay ratio

    def forget_samples(self, network: Network) -> None:
        self.replays.pop(network, None)
        self._owed.pop(network, None)

    def schedule_at(self, done: float) -> dict[str, float]:
        dqn = self.job.algorithm(DQNConfig)
        fallen = 1 if done >= dqn.epsilon_fraction else done / dqn.epsilon_fraction
        epsilon = dqn.epsilon + fallen * (dqn.epsilon_end - dqn.epsilon)
        return super().schedule_at(done) | {"epsilon": epsilon}

    def training_step(self) -> None:
        dqn = self.job.algorithm(DQNConfig)
        for network, columns in self.collect():
            self.replays[network].add(columns)
            held = sum(len(self.replays[Network(network.learner, rare)]) for rare in (False, True))
            if held >= dqn.replay_start:
                self._owed[network] += dqn.replay_ratio * len(columns["action"])
                self._replay(network)
        before = getattr(self.progress, dqn.target_unit)
        if (before + self.tally[dqn.target_unit]) // dqn.target_every > before // dqn.target_every:
            self.on_learners(DQNLearner.copy_to_target)
        self.losses["dqn/replay_size"] = sum(map(len, self.replays.values()))

    def _replay(self, network: Network) -> None:
        size = self.minibatch_of(network)
        while steps := min(int(self._owed[network] // size), max(1, _MOST_DRAWN // size)):
            self._owed[network] -= steps * size
            self.learn(for_rllib(self.replays[network].sample(steps * size)), network)


class BatchedDQN(BatchedTrainer, DQNTrainer):
    MODULE = DQNModule


def for_rllib(columns: Columns) -> Columns:
    """RLlib's target is reward + gamma ** n_step * Q, so `n_step` carries the rounds."""
    count = len(columns["action"])
    ours = ("observation", "action", "rare", "next_observation", "next_legal", "next_rare")
    return {name: columns[name] for name in ours} | {
        Named.ACTIONS: np.zeros(count, np.int64),  # see DQNModule
        Named.REWARDS: columns["reward"],
        Named.TERMINATEDS: columns["finished"],
        "n_step": columns["rounds"],
        "weights": np.ones(count, np.float32),
    }
