"""What a league costs beside training against bots, and what a larger pool of snapshots adds.

    python benchmarks/league_speed.py [--seconds 300] [key=value ...]

The first pair are ordinary runs. A league slows as more of its seats go to snapshots, so their last
fifth is given too. The second pair take a snapshot at every update, so as to fill the pool, and are
timed once it is full. They learn nothing, so that they differ in the pool alone.
"""

import argparse

from watched_run import WatchedRun, watch_run

FILLING = [
    "opponents=league",
    "opponents.league.snapshot_samples=1",
    "opponents.league.recast_every=4",
    "algorithm.batch=2048",
    "algorithm.lr=1e-12",
    f"samples={2048 * 320}",
]
FULL_FROM = 0.7  # of such a run
HEADING = f"{'samples/CPU-s':>14}{'x baseline':>12}{'most MB':>10}{'snapshots':>11}"


def compare(runs: dict[str, WatchedRun], start: float) -> None:
    baseline = next(iter(runs.values())).speed(start)
    print(f"\n{f'from {start:.0%} on':24}{HEADING}")
    for name, run in runs.items():
        speed, pool = run.speed(start), run.rows[-1].get("league/pool", 0)
        figures = f"{speed:14,.0f}{speed / baseline:12.2f}{run.memory(start):10,.0f}"
        print(f"{name:24}{figures}{pool:11.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="for each of the first pair")
    parser.add_argument("keys", nargs="*", metavar="key=value")
    given = parser.parse_args()
    keys = f"minutes={given.seconds / 60}", *given.keys
    ordinary = {name: watch_run(f"opponents={name}", *keys) for name in ("fixed_policy", "league")}
    for start in (0.1, 0.8):
        compare(ordinary, start)
    pools = {f"a pool of {n}": [*FILLING, f"opponents.league.pool={n}"] for n in (20, 200)}
    compare({name: watch_run(*keys, *given.keys) for name, keys in pools.items()}, FULL_FROM)


if __name__ == "__main__":
    main()
