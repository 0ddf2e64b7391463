"""Whether policies and their exported files play the same games.

    python benchmarks/exported_games.py POLICY ... [--games 1000] [--format torchscript]

Two games count as the same if they end after as many rolls and rounds, in the same order of ranks.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from monopoly_marl import load_policy
from monopoly_marl.arena.draws import Draws, Purpose
from monopoly_marl.arena.match import play_games
from monopoly_marl.arena.players import load_entrants
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.models.export.formats import FORMATS
from monopoly_marl.models.export.writing import export_bytes


def count_same(name: str, games: int, format: str) -> int:
    policy = load_policy(name)
    rules = Ruleset.load(policy.trained_under)
    deals = Draws(Purpose.EVALUATION, 0, 3, 4).rotations(games)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"policy{FORMATS[format].suffix}")
        file.write_bytes(export_bytes(policy, rules, format))
        ours, theirs = (
            play_games(rules, load_entrants([player, "fp_a", "fp_b", "fp_c"]), *deals)
            for player in (name, str(file))
        )
    same = [(ours[key] == theirs[key]).reshape(games, -1).all(axis=1) for key in ours]
    return int(np.all(same, axis=0).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="+")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--format", choices=FORMATS, default="torchscript")
    arguments = parser.parse_args()
    for name in arguments.policies:
        same = count_same(name, arguments.games, arguments.format)
        print(f"{name}: {same:,} of {arguments.games:,} games the same", flush=True)


if __name__ == "__main__":
    main()
