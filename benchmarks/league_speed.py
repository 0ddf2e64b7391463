"""What a league costs beside training against bots, and what a larger pool of snapshots adds.

    python benchmarks/league_speed.py [--seconds 60] [key=value ...]

The first pair are ordinary runs. The second pair take a snapshot at every update, so as to fill the
pool, and are timed once it is full. They learn nothing, so that they differ in the pool alone.
"""

import argparse

from watched_run import watch_run

FILLING = [
    "opponents=league",
    "opponents.league.snapshot_samples=1",
    "opponents.league.recast_every=4",
    "algorithm.batch=2048",
    "algorithm.lr=1e-12",
    f"samples={2048 * 320}",
]
FULL_FROM = 0.7  # of such a run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for each of the first pair")
    parser.add_argument("keys", nargs="*", metavar="key=value")
    given = parser.parse_args()
    budget = f"minutes={given.seconds / 60}"
    pairs = {
        0.1: {
            f"opponents={name}": [budget, f"opponents={name}"]
            for name in ("fixed_policy", "league")
        },
        FULL_FROM: {f"a pool of {n}": [*FILLING, f"opponents.league.pool={n}"] for n in (20, 200)},
    }
    print(f"{'':24}{'samples/CPU-s':>14}{'x baseline':>12}{'most MB':>10}{'snapshots':>11}")
    for start, setups in pairs.items():
        baseline = None
        for name, keys in setups.items():
            run = watch_run(*keys, *given.keys)
            speed, pool = run.speed(start), run.rows[-1].get("league/pool", 0)
            baseline = baseline or speed
            figures = f"{speed:14,.0f}{speed / baseline:12.2f}{run.memory(start):10,.0f}"
            print(f"{name:24}{figures}{pool:11.0f}", flush=True)


if __name__ == "__main__":
    main()
