"""Samples per CPU-second, learning included, beside RLlib's stock path and a bare torch loop.

    python benchmarks/training_speed.py [--seconds 10] [--turns 3] [key=value ...]

All but the bare loop run the real `train` command, and all have the same epochs and batch, and any
keys given. CPU time is that of all a run's processes. Run it on a quiet machine.
"""

import argparse
from functools import partial

from bare_loop import run_bare_loop
from watched_run import in_turns, watch_run

STOCK = {
    "stock path, flat head (baseline)": ["model=flat"],
    "stock path, factored head": [],
}
BATCHED = {
    "batched, in float32": ["resources.precision=float32"],
    "batched (the default)": [],
    "batched, in one process": ["resources=debug"],
}
BARE = "a bare torch loop (baseline)"
TWO_BATCHES = "samples=16384"  # the stock path takes half a minute over each


def speed_of(*keys: str) -> float:
    return watch_run(*keys).speed()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of training, in each turn")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("keys", nargs="*", metavar="key=value")
    given = parser.parse_args()

    budget = f"minutes={given.seconds / 60}"
    speeds = {
        name: speed_of("sampler=pettingzoo", TWO_BATCHES, *keys, *given.keys)
        for name, keys in STOCK.items()
    }
    timers = {name: partial(speed_of, budget, *keys, *given.keys) for name, keys in BATCHED.items()}
    speeds |= in_turns(
        timers | {BARE: lambda: run_bare_loop(given.keys, given.seconds).speed}, given.turns
    )
    stock, bare = next(iter(speeds.values())), speeds[BARE]
    print(f"{'':36}{'samples/CPU-s':>14}{'x stock':>10}{'of bare':>10}")
    for name, speed in speeds.items():
        print(f"{name:36}{speed:14,.0f}{speed / stock:10.1f}{speed / bare:10.0%}")


if __name__ == "__main__":
    main()
