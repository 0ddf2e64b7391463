"""Every figure of the pipeline's speed, each beside its baseline from the same run.

    python benchmarks/speed.py [NAME ...]

It takes about two hours, as root on a quiet Linux machine. Each script can also be run by itself.
"""

import argparse
import subprocess
import sys
from pathlib import Path

SCRIPTS = [
    "afterstate_speed",
    "scoring_speed",
    "time_to_par",
    "engine_speed",
    "bot_speed",
    "training_speed",
    "scaling",
    "league_speed",
    "footprint",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(SCRIPTS)}")
    names = parser.parse_args().names or SCRIPTS
    if unknown := set(names) - set(SCRIPTS):
        parser.error(f"{unknown.pop()} is none of {', '.join(SCRIPTS)}")
    for name in names:
        print(f"\n== {name} ==\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)


if __name__ == "__main__":
    main()
