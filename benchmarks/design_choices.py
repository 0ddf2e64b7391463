"""What each choice in afterstate self-play is worth: one sweep for each, and then one ladder.

    python benchmarks/design_choices.py [--cpu-minutes 2] [--seeds 2] [--games 6000] [--out FOLDER]

Each sweep changes one thing in `experiment=afterstate_ppo opponents=bargainers`. All their policies
then play a ladder, that many games each. The same command resumes.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

import torch
from afterstate_strength import OFFICIAL

from monopoly_marl.arena.ladder import play_ladder
from monopoly_marl.arena.match import play_match
from monopoly_marl.arena.players import load_entrants

# A key, the values to try, and any keys that go with them. The first is the baseline, unchanged.
SWEEPS = [
    ("algorithm.lr", "[0.008]"),
    ("model.network.hidden", "[[32,32],[128,64]]"),
    ("algorithm.optimizer", "[adam]", "algorithm.lr=0.003", "algorithm.minibatch=512"),
    ("algorithm.td_lambda", "[0.6,0.97]"),
    ("algorithm.least_stake", "[null]"),
    ("algorithm.replay", "[300000]"),
    ("algorithm.epsilon", "[0.0]", "algorithm.epsilon_end=0"),
    ("algorithm.optimism", "[0.0]"),
    ("algorithm.actor_lr", "[0.0]"),
    ("algorithm.offer_every", "[1]"),
    ("algorithm.generations", "[2]"),
    ("model.bargaining.generations", "[0]"),
    ("model.bargaining.visits", "[all]"),
    ("opponents", "[self_play]"),
    ("opponents.league.main_exploiters.count", "[1]"),
    ("algorithm.learn_from", "[all,league]", "opponents.bots=[valuation,evolved]",
     "opponents.league.fixed=0.15", "opponents.league.mixed_tables=0.2"),
    ("algorithm.variety", "[[{share:0.07,rules:{seats:3}},{share:0.07,rules:{starting_cash:500}}],"
     "[{share:0.07,rules:{parking_pot:true}},{share:0.07,rules:{auctions:false}}]]"),
]  # fmt: skip
QUIETLY = (
    "sweep=grid", "experiment=afterstate_ppo", "seeds=0", "wandb=disabled", "evaluation.times=1",
    "evaluation.games=4", "evaluation.ladder_games=0",
)  # fmt: skip


def sweep(out: Path, key: str, values: str, *more: str) -> dict[str, Path]:
    """Run or resume one sweep, and return its trials' folders by the value that each tried."""
    if not (out / "result.json").exists():
        league = ["opponents=bargainers"] * (key != "opponents")
        words = *QUIETLY, *league, f"sweep.space={{{key}:{values}}}", f"out={out}", *more
        subprocess.run([sys.executable, "-m", "monopoly_marl", "sweep", *words], check=True)
    trials = json.loads((out / "result.json").read_bytes())["trials"]
    return {f"{key}={each['values'][key]}": out / "trials" / each["name"] for each in trials}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-minutes", type=float, default=2)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--games", type=int, default=6000)
    parser.add_argument("--out", type=Path, default=Path("runs/design_choices"))
    given = parser.parse_args()
    torch.set_num_threads(1)
    runs: list[tuple[str, Path]] = []
    for seed in range(given.seeds):
        for key, values, *more in SWEEPS:
            budget = f"cpu_minutes={given.cpu_minutes}", f"seed={seed}"
            runs += sweep(given.out / f"{key}-{seed}", key, values, *more, *budget).items()

    names = [str(folder) for _, folder in runs]
    *entrants, bot = load_entrants([*names, "valuation"])
    ladder = play_ladder(OFFICIAL, names, entrants, 4, given.games * len(names) // 4, seed=0)
    found = defaultdict(list)
    for (title, _), entrant, standing in zip(runs, entrants, ladder.match.players, strict=True):
        against = play_match(OFFICIAL, ["", ""], [entrant, bot], 4, given.games // 3, 0).players[0]
        found[title].append((100 * standing.win_rate, 100 * against.win_rate))
    print("Percent won on the ladder, and against three valuation: the mean, and each seed's")
    for title, rates in found.items():
        cells = (
            f"{mean(each):.1f} ({', '.join(f'{rate:.1f}' for rate in each)})"
            for each in zip(*rates, strict=True)
        )
        print(title, *cells, sep=" | ")


if __name__ == "__main__":
    main()
