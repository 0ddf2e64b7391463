"""`monopoly-marl analyze`"""

from dataclasses import asdict

from rich.console import Console

from monopoly_marl.cli.results import progress_bar, results_folder
from monopoly_marl.config.analyze import AnalyzeConfig
from monopoly_marl.config.sources import Sources
from monopoly_marl.config.validation import plain
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.files import write_json
from monopoly_marl.studies.squares import plot_squares, squares_table, study_squares


def load(sources: Sources) -> AnalyzeConfig:
    return sources.load(AnalyzeConfig, "analyze")


def check(config: AnalyzeConfig) -> None:
    Ruleset(config.rules)


def run(config: AnalyzeConfig) -> int:
    check(config)
    title = f"Where rolls end under {config.rules.name}, with {config.jail} stays in jail"
    with results_folder(config.out) as out, progress_bar("Rolling", config.rolls) as show:
        result = study_squares(config.rules, config.jail == "long", config.rolls, config.seed, show)
        write_json(out.path / "result.json", asdict(result) | {"config": plain(config)})
        plot_squares(result, title, out.path / "squares.png")

    console = Console(highlight=False, markup=False)
    console.print(title, style="bold")
    console.print(squares_table(result))
    console.print(f"Counted over {result.rolls:,} rolls. Saved in {out}", soft_wrap=True)
    return 0
