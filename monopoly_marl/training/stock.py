"""`sampler=pettingzoo`: RLlib's own env runner, connectors and training step, on `monopoly_v0`.

It is the baseline for the batched path's speed, and the proof that the public environment works
under RLlib as it comes.
"""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from pettingzoo import AECEnv
from pettingzoo.utils import BaseWrapper
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env

from monopoly_marl.arena.draws import Draws, Purpose
from monopoly_marl.arena.players import as_players, load_entrants
from monopoly_marl.config.validation import plain
from monopoly_marl.env.rewards import load_reward
from monopoly_marl.env.wrappers import env_for
from monopoly_marl.training.job import Job
from monopoly_marl.training.modules import MODULE_ID, StockModule
from monopoly_marl.training.ppo import MonopolyPPO, rllib_config
from monopoly_marl.training.tally import Tally, tally_game, tally_moves

_ENV_NAME = "monopoly_v0"


class _AgainstPool(BaseWrapper):
    """Seats the learner and bots from the pool afresh for each game, and tallies what happens."""

    def __init__(self, env: AECEnv, job: Job, stream: tuple[int, ...]) -> None:
        super().__init__(env)
        config = job.config
        self.opponents = config.opponents.bots
        self.entrants = [env.unwrapped.players[0], *as_players(load_entrants(self.opponents))]
        self.draws = Draws(
            Purpose.TRAINING, config.seed, len(self.opponents), config.table_size, *stream
        )
        self.tally: Tally = Counter()
        self.actions: list[int] = []

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """RLlib's seed is passed over: the games come from the run's own stream."""
        while True:
            self.lineup = self.draws.lineups(1)[0]
            self.unwrapped.players[:] = [self.entrants[place] for place in self.lineup]
            super().reset(int(self.draws.seeds(1)[0]))
            if not self.terminations[self.agent_selection]:
                return
            self._tally_game()  # it ended before the learner had a decision

    def step(self, action: int | None) -> None:
        if action is None:
            self._tally_game()
        else:
            self.actions.append(action)
        super().step(action)

    def take_tally(self) -> Tally:
        tally, self.tally = self.tally, Counter()
        tally.update(tally_moves(np.array(self.actions, np.int64)))
        self.actions.clear()
        return tally

    def _tally_game(self) -> None:
        self.tally.update(tally_game(self.unwrapped.game, self.lineup, self.opponents))


def _make_env(context: Any, numbers: Iterator[int]) -> PettingZooEnv:
    job: Job = context["job"]
    config = job.config
    env = env_for(
        config.interface,
        rules=plain(config.rules),
        reward=load_reward(config.reward, config.algorithm.gamma),
        seats=config.table_size,
    )
    # RLlib learns the agents' names from a first reset, so the bots sit down only after it.
    wrapped = PettingZooEnv(env)
    wrapped.env = _AgainstPool(env, job, (*job.stream(context.worker_index), next(numbers)))
    return wrapped


def _take_tallies(runner: Any) -> list[Tally]:
    envs = runner.env.unwrapped.envs if runner.env else []
    return [env.unwrapped.env.take_tally() for env in envs]


class StockPPO(MonopolyPPO):
    @classmethod
    def for_job(cls, job: Job) -> "StockPPO":
        register_env(_ENV_NAME, functools.partial(_make_env, numbers=iter(range(2**32))))
        config = (
            rllib_config(job, StockModule)
            .environment(_ENV_NAME)
            .env_runners(num_envs_per_env_runner=job.envs_per_runner)
        )
        return cls(config)

    def tally_of(self, result: dict[str, Any]) -> Tally:
        total: Tally = Counter()
        for tallies in self.env_runner_group.foreach_env_runner(_take_tallies):
            for tally in tallies:
                total.update(tally)
        return total

    def restore_learner(self, weights: dict[str, Any], optimizer_state: dict[str, Any]) -> None:
        """The runners are told directly, since `sync_weights` may be dropped this early."""
        super().restore_learner(weights, optimizer_state)
        self.env_runner_group.foreach_env_runner(
            lambda runner: runner.module[MODULE_ID].policy.network.load_state_dict(weights)
        )
