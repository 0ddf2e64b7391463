"""`monopoly-marl analyze`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType
from rich.text import Text

from monopoly_marl.arena.tables import load_bots
from monopoly_marl.cli.results import progress_bar, results_folder
from monopoly_marl.config.analyze import AnalyzeConfig
from monopoly_marl.config.sources import Sources
from monopoly_marl.config.validation import plain
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.files import write_json
from monopoly_marl.game.records import read_record
from monopoly_marl.studies.squares import plot_squares, squares_table, study_squares
from monopoly_marl.studies.valuation.position import plot_chances, position_sheets, study_position
from monopoly_marl.studies.valuation.report import plot_valuation, valuation_sheets
from monopoly_marl.studies.valuation.study import OTHER_STEPS, study_valuation
from monopoly_marl.valuation.price_files import write_price_file

Findings = tuple[dict[str, Any], list[RenderableType]]  # for result.json, and for the terminal


def load(sources: Sources) -> AnalyzeConfig:
    return sources.load(AnalyzeConfig, "analyze")


def check(config: AnalyzeConfig) -> None:
    Ruleset(config.rules)
    if config.file is not None:
        load_bots(config.players, "players")
        read_record(config.file)


def run(config: AnalyzeConfig) -> int:
    check(config)
    study = {"squares": _squares, "valuation": _valuation, "position": _position}[config.study]
    with results_folder(config.out) as out:
        result, shown = study(config, out.path)
        write_json(out.path / "result.json", result | {"config": plain(config)})
    console = Console(highlight=False, markup=False)
    console.print(*shown)
    console.print(f"Saved in {out}", soft_wrap=True)
    return 0


def _squares(config: AnalyzeConfig, out: Path) -> Findings:
    title = f"Where rolls end under {config.rules.name}, with {config.jail} stays in jail"
    with progress_bar("Rolling", config.rolls) as show:
        result = study_squares(config.rules, config.jail == "long", config.rolls, config.seed, show)
    plot_squares(result, title, out / "squares.png")
    counted = f"Counted over {result.rolls:,} rolls."
    return asdict(result), [Text(title, "bold"), squares_table(result), counted]


def _valuation(config: AnalyzeConfig, out: Path) -> Findings:
    rules = Ruleset(config.rules)
    with progress_bar("Fitting", config.steps + OTHER_STEPS) as show:
        rates, found = study_valuation(rules, config.games, config.steps, config.seed, show)
    keys = f"rules={config.rules.name} games={config.games} steps={config.steps} seed={config.seed}"
    write_price_file(rates, out / "rates.yaml", f"From analyze study=valuation {keys}")
    plot_valuation(found, out / "valuation.png")
    sheets = valuation_sheets(found, with_paper=config.rules.board == "us")
    return found, [sheet.for_terminal() for sheet in sheets]


def _position(config: AnalyzeConfig, out: Path) -> Findings:
    transcript = read_record(str(config.file))
    with progress_bar("Playing on", config.games) as show:
        found = study_position(transcript, config.players, config.games, config.seed, show)
    plot_chances(found, out / "chances.png")
    return found, [sheet.for_terminal() for sheet in position_sheets(found)]
