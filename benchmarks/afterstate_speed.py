"""Games of afterstate self-play per CPU-second, over all processes, learning included.

    python benchmarks/afterstate_speed.py [--minutes 0.5] [--turns 3] [--baseline COMMIT]

The baseline is the commit at which self-play first learned. It takes turns with today's code. So
that speed isn't bought with strength, both then train on the same number of games and are rated.
Today's defaults spend time on learning more from a game. `QUICK` gives that up, to compare the two
at about equal strength.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from watched_run import ROOT, WatchedRun, watch_run

FIRST_SELF_PLAY = "43a9c2c"
ONE_CORE, TWO_CORES = "PPO, in one process", "PPO, on Ray"
SET_UPS = {
    "DQN, in one process": ["experiment=afterstate_dqn", "resources=debug"],
    "DQN, on Ray": ["experiment=afterstate_dqn"],
    ONE_CORE: ["experiment=afterstate_ppo", "resources=debug"],
    TWO_CORES: ["experiment=afterstate_ppo"],
}
QUICK = (
    "model.network.hidden=[32,32]",
    "algorithm.least_stake=null",
    "algorithm.deals=2",
    "algorithm.kept_throws=0.25",
)
RATED = "games=10000", "resources=debug", "evaluation.final_games=2000"

Versions = Mapping[str, Callable[..., WatchedRun]]


def games_per(runs: Sequence[WatchedRun], clock: str) -> float:
    return median(run.speed(clock=clock, counted="games") for run in runs)


def print_speeds(versions: Versions, minutes: float, turns: int) -> None:
    print(f"{'':32}{'games/CPU-s':>12}{'ratio':>7}{'games/s':>9}{'most MB':>9}")
    by_the_clock = {}
    for name, keys in SET_UPS.items():
        taken = [
            [run(*keys, f"minutes={minutes}") for run in versions.values()] for _ in range(turns)
        ]
        runs = dict(zip(versions, zip(*taken, strict=True), strict=True))
        for version, own in runs.items():
            speed, wall = games_per(own, "cpu_seconds"), games_per(own, "seconds")
            ratio = speed / games_per(runs["baseline"], "cpu_seconds")
            cells = f"{speed:12.0f}{ratio:7.2f}{wall:9.0f}{own[0].memory():9,.0f}"
            print(f"{name:22}{version:10}{cells}", flush=True)
        by_the_clock[name] = games_per(runs["defaults"], "seconds")
    print(f"Two cores over one: {by_the_clock[TWO_CORES] / by_the_clock[ONE_CORE]:.2f}")


def print_strengths(versions: Versions, seeds: int) -> None:
    print(f"Wins among three valuation, by seed, after {RATED[0]}")
    for experiment in ("afterstate_dqn", "afterstate_ppo"):
        for version, run in versions.items():
            runs = (run(f"experiment={experiment}", *RATED, f"seed={n}") for n in range(seeds))
            wins = ", ".join(f"{each.wins():.1%}" for each in runs)
            print(f"{experiment:22}{version:10}{wins}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0.5)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--baseline", default=FIRST_SELF_PLAY)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", given.baseline], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        versions = {
            "baseline": partial(watch_run, cores=2, code=Path(folder)),
            "defaults": partial(watch_run, cores=2),
            "quick": partial(watch_run, *QUICK, cores=2),
        }
        print_speeds(versions, given.minutes, given.turns)
        print_strengths(versions, given.turns)


if __name__ == "__main__":
    main()
