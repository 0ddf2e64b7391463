"""`monopoly-marl evaluate`"""

from dataclasses import asdict

from rich.console import Console

from monopoly_marl.arena.match import play_match
from monopoly_marl.arena.players import check_names, load_entrants
from monopoly_marl.arena.report import plot_standings, standings_table
from monopoly_marl.cli.results import progress_bar, results_folder
from monopoly_marl.config.evaluate import EvaluateConfig as Config
from monopoly_marl.config.validation import plain
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.files import make_folder, write_json


def run(config: Config) -> int:
    check_names(config.players)
    rules, out = Ruleset(config.rules), results_folder(config.out)
    entrants = load_entrants(config.players)
    if config.save_games:
        make_folder(out / "games")
    with progress_bar("Playing", config.games) as show:
        result = play_match(
            rules, config.players, entrants, len(entrants), config.games, config.seed,
            on_progress=show, save=(config.save_games, out / "games"),
        )  # fmt: skip

    write_json(out / "result.json", asdict(result) | {"config": plain(config)})
    plot_standings(result, out / "win_rates.png")
    console = Console(highlight=False, markup=False)
    console.print(standings_table(result, f"Win rates under {config.rules.name}"))
    console.print(f"Saved in {out}", soft_wrap=True)
    return 0
