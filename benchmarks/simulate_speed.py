"""`simulate` beside `evaluate`, on one core and on two; and its memory, with few games and many.

    python benchmarks/simulate_speed.py [--games 100000] [key=value ...]

These are the real commands, so the wall clock includes starting up and drawing the charts. Run it
on a quiet machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KEYS = ["rules=zou2020", "players=[coin_flip,coin_flip,coin_flip]"]


def measure(name: str, words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "monopoly_marl", *words, f"out={folder}"]
        started, process = time.monotonic(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
        usage, seconds = os.wait4(process.pid, 0)[2], time.monotonic() - started
        result = json.loads(Path(folder, "result.json").read_text())
    speed, megabytes = result["rolls"] / result["cpu_seconds"], usage.ru_maxrss / 1024
    print(f"{name:34}{speed:14,.0f}{seconds:10.1f}{megabytes:10.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("keys", nargs="*", metavar="key=value")
    arguments = parser.parse_args()
    keys = [*KEYS, *arguments.keys]
    many, few = f"games={arguments.games}", f"games={arguments.games // 10}"
    print(f"{'':34}{'rolls/CPU-s':>14}{'wall s':>10}{'peak MB':>10}")
    measure("evaluate, a tenth (baseline)", ["evaluate", *keys, few])
    measure("simulate, a tenth, two cores", ["simulate", *keys, few, "parallel=2"])
    measure("simulate, one core", ["simulate", *keys, many, "parallel=1"])
    measure("simulate, two cores", ["simulate", *keys, many, "parallel=2"])


if __name__ == "__main__":
    main()
