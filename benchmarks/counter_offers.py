"""Do counter-offers change how many deals are struck, and who gains from them?

    python benchmarks/counter_offers.py [--cpu-minutes 3] [--seeds 3] [--games 2000] [--out FOLDER]

For each seed, self-play trains one policy without counter-offers and one with two to an exchange.
Each then plays under its own rules among three copies, and among three `valuation` bots, which
never counter. The figures come from those matches' datasets. The same command resumes.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import pandas as pd
from watched_run import BRIEF_EVALUATION

COUNTS = (0, 2)


def run(command: str, out: Path, *keys: str) -> Path:
    if not (out / "result.json").exists():
        words = sys.executable, "-m", "monopoly_marl", command, *keys, f"out={out}"
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return out


def bargaining(match: Path) -> dict[str, float]:
    """Count a match's offers and trades, and how often each side of a trade went on to win."""
    games = pd.read_parquet(match / "games.parquet").set_index("game")
    offers = pd.read_parquet(match / "offers.parquet")
    trades = offers[offers.answer == "accepted"]
    winner, by_opener = games.winner[trades.game].to_numpy(), trades.counters % 2 == 0
    opener = trades.seat.where(by_opener, trades.other)
    asked = trades.other.where(by_opener, trades.seat)
    return {
        "first offers a game": (offers.counters == 0).sum() / len(games),
        "trades a game": len(trades) / len(games),
        "% of trades by a counter-offer": 100 * (trades.counters > 0).mean(),
        "% won by who opened a trade": 100 * (opener == winner).mean(),
        "% won by who was asked": 100 * (asked == winner).mean(),
        "rounds a game": games.rounds.mean(),
    }


def measure(out: Path, count: int, seed: int, cpu_minutes: float, games: int) -> dict[str, float]:
    rule = f"rules.counter_offers={count}"
    keys = "experiment=afterstate_ppo", "opponents=bargainers", "resources=debug", "wandb=disabled"
    keys += tuple(BRIEF_EVALUATION)
    policy = run("train", out / "run", *keys, rule, f"cpu_minutes={cpu_minutes}", f"seed={seed}")
    match = rule, f"games={games}", f"seed={seed}"
    players = f"players=[{','.join([str(policy)] * 4)}]"
    copies = run("evaluate", out / "copies", players, *match, "dataset=true", "observation=compact")
    players = f"players=[{policy},valuation,valuation,valuation]"
    bots = pd.read_json(
        run("evaluate", out / "bots", players, *match) / "result.json", typ="series"
    )
    return bargaining(copies) | {"% won among valuation": 100 * bots["players"][0]["win_rate"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-minutes", type=float, default=3)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--out", type=Path, default=Path("runs/counter_offers"))
    given = parser.parse_args()
    sizes = given.cpu_minutes, given.games
    found = {
        (count, seed): measure(given.out / f"{count}-{seed}", count, seed, *sizes)
        for count in COUNTS
        for seed in range(given.seeds)
    }
    print(pd.DataFrame(found).rename_axis(columns=["counter_offers", "seed"]).round(1).to_string())


if __name__ == "__main__":
    main()
