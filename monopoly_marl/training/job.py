"""What every process of a run is told, and how the run is spread over the machine's cores."""

from dataclasses import dataclass

from monopoly_marl.cluster.local import count_cores
from monopoly_marl.config.train import TrainConfig
from monopoly_marl.errors import InputError

# More runners than this would each step too few games at once, and more threads stop helping.
_MOST_BY_DEFAULT = 8
_STEPS_PER_GAME = 16  # in a batch
_STOCK_ENVS = 32


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    runners: int  # 0: the learner's process samples too
    learner_threads: int
    envs_per_runner: int
    first_iteration: int

    def share(self, runner: int) -> int:
        """The samples of a batch that a runner supplies. Runners count from 1; 0 is the learner."""
        even, left = divmod(self.config.algorithm.batch, max(1, self.runners))
        return even + (0 < runner <= left)

    def stream(self, runner: int) -> tuple[int, int]:
        """Names a runner's stream of games. A resumed run doesn't play its first games again."""
        return self.first_iteration, max(1, runner)


def plan_job(config: TrainConfig, first_iteration: int) -> Job:
    wanted, batch, cores = config.resources, config.algorithm.batch, count_cores()
    runners = wanted.runners
    if runners is None:
        runners = min(max(1, cores // 2), _MOST_BY_DEFAULT, batch)
    elif runners > 2 * cores:
        raise InputError(
            f"resources.runners is {runners}, but this machine's {cores} cores "
            f"can take at most {2 * cores}"
        )
    threads = wanted.learner_threads or min(max(1, cores - runners), _MOST_BY_DEFAULT)
    envs = max(1, batch // max(1, runners) // _STEPS_PER_GAME)
    if config.sampler == "pettingzoo":
        envs = _STOCK_ENVS
    return Job(config, runners, threads, wanted.envs_per_runner or envs, first_iteration)
