"""The memory of a default run, whether it or the speed drifts, and the wait for `--help`.

python benchmarks/footprint.py [--minutes 5] [key=value ...]
"""

import argparse
import statistics
import subprocess
import sys
import time

from watched_run import watch_run

PARTS = 10


def seconds_to_run(*words: str) -> float:
    times = []
    for _ in range(9):
        started = time.monotonic()
        subprocess.run([sys.executable, *words], check=True, capture_output=True)
        times.append(time.monotonic() - started)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("keys", nargs="*", metavar="key=value")
    given = parser.parse_args()
    print(f"{'python -c pass (baseline)':28}{seconds_to_run('-c', 'pass'):6.2f} s")
    for words in (["--help"], ["train", "--help"]):
        print(f"{' '.join(words):28}{seconds_to_run('-m', 'monopoly_marl', *words):6.2f} s")

    run = watch_run(f"minutes={given.minutes}", *given.keys, brief=False)
    print(f"\n{'tenth':>6}{'samples':>14}{'per CPU-s':>12}{'x the first':>13}{'most MB':>10}")
    for part in range(PARTS):
        span = part / PARTS, (part + 1) / PARTS
        speed, samples = run.speed(*span), run.row_at(span[1])["samples"]
        ratio = speed / run.speed(0, 1 / PARTS)
        print(f"{part + 1:6}{samples:14,}{speed:12,.0f}{ratio:13.2f}{run.memory(*span):10,.0f}")
    print(f"At most {max(used for _, used in run.megabytes):,.0f} MB, from start to exit.")


if __name__ == "__main__":
    main()
