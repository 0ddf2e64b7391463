"""Samples per CPU-second, learning included: the batched path against RLlib's stock one.

    python benchmarks/training_speed.py [--seconds 60] [key=value ...]

Both run the real `train` command with the same epochs and batch, and any keys given. CPU time is
that of all a run's processes. Run it on a quiet machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

SETUPS = {
    "stock path, flat head (baseline)": [
        "sampler=pettingzoo",
        "model=flat",
        "resources.envs_per_runner=32",
    ],
    "batched path, flat head": ["model=flat"],
    "batched path, factored head (default)": [],
}
BRIEF_EVALUATION = ["evaluation.times=1", "evaluation.games=4", "evaluation.final_games=4"]


def measure(keys: list[str], seconds: float) -> float:
    with tempfile.TemporaryDirectory() as folder:
        train = [sys.executable, "-m", "monopoly_marl", "train", f"minutes={seconds / 60}"]
        command = [*train, *BRIEF_EVALUATION, *keys, f"out={folder}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        result = json.loads(Path(folder, "result.json").read_text())
    return result["samples"] / result["cpu_seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of training, for each")
    parser.add_argument("keys", nargs="*", metavar="key=value")
    arguments = parser.parse_args()

    print(f"{'':40}{'samples/CPU-s':>14}{'x baseline':>12}")
    baseline = None
    for name, keys in SETUPS.items():
        speed = measure([*keys, *arguments.keys], arguments.seconds)
        baseline = baseline or speed
        print(f"{name:40}{speed:14,.0f}{speed / baseline:12.1f}", flush=True)


if __name__ == "__main__":
    main()
