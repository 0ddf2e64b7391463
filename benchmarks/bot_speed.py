"""Rolls per CPU-second of each kind of bot, beside the fixed-policy bots' in the same run.

    python benchmarks/bot_speed.py [--games 4000]

They are timed in turns, so that a change in the machine's load falls on all.
"""

import argparse

import numpy as np

from monopoly_marl.arena.match import play_match
from monopoly_marl.arena.players import load_entrants
from monopoly_marl.engine.rules import Ruleset

TURNS = 5
TABLES = {
    "fixed-policy (baseline)": ["fp_a", "fp_b", "fp_c", "fp_a"],
    "valuation": ["valuation"] * 4,
    "evolved": ["evolved"] * 4,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4000, help="at each table, in each turn")
    games, rules, totals = parser.parse_args().games, Ruleset.load("official"), np.zeros((3, 2))
    for turn in range(TURNS):
        for total, names in zip(totals, TABLES.values(), strict=True):
            match = play_match(rules, names, load_entrants(names), 4, games, seed=turn)
            total += match.rolls, match.cpu_seconds
    speeds = totals[:, 0] / totals[:, 1]
    print(f"{'Four at a table':28}{'rolls/CPU-s':>14}{'x baseline':>12}")
    for name, speed in zip(TABLES, speeds, strict=True):
        print(f"{name:28}{speed:14,.0f}{speed / speeds[0]:12.2f}")


if __name__ == "__main__":
    main()
