"""A benchmark's learning curves and win rates, drawn."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from monopoly_marl.arena.intervals import over_seeds
from monopoly_marl.studies.benchmark.figures import Figures, Rate
from monopoly_marl.studies.benchmark.runs import FinishedRun, Learner

_CLOCKS = {"cpu_seconds": ("CPU-minutes of training", 60), "samples": ("Samples (millions)", 1e6)}


def plot_curves(learners: list[Learner]) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (clock, (label, unit)) in zip(panels, _CLOCKS.items(), strict=True):
        for place, learner in enumerate(learners):
            curves, colour = [_curve(run, clock) for run in learner.runs], f"C{place}"
            for spent, wins in curves:
                axes.plot(spent / unit, 100 * wins, color=colour, lw=0.6, alpha=0.6)
            grid = np.linspace(
                max(spent[0] for spent, _ in curves), min(spent[-1] for spent, _ in curves), 40
            )
            rates = np.array([np.interp(grid, *curve) for curve in curves]).T
            games = learner.runs[0].config["evaluation"]["games"]
            low, high = np.array([over_seeds(row.tolist(), games) for row in rates]).T
            axes.fill_between(grid / unit, 100 * low, 100 * high, color=colour, alpha=0.1, lw=0)
            name = learner.name if axes is panels[0] else None
            axes.plot(grid / unit, 100 * rates.mean(axis=1), color=colour, lw=2, label=name)
        axes.set(xlabel=label, xlim=(0, None), ylim=(0, 102))
    panels[0].set_ylabel("Wins in the runs' own evaluations (%)")
    figure.legend(loc="outside upper center", ncols=min(4, len(learners)), frameon=False)
    return figure


def plot_rates(figures: Figures) -> Figure:
    groups = {
        "Against the bots": [figures.learners],
        "In pairs": [[lead.first, lead.second] for lead in figures.pairs],
        "At one table": [figures.table] if figures.table else [],
    }
    groups = {title: tables for title, tables in groups.items() if tables}
    rows = max(sum(len(table) + 0.5 for table in tables) for tables in groups.values())
    figure = Figure(figsize=(1 + 3.2 * len(groups), 1.6 + 0.36 * rows), layout="constrained")
    colours = {rate.name: f"C{place}" for place, rate in enumerate(figures.learners)}
    panels = figure.subplots(1, len(groups), squeeze=False)[0]
    for axes, (title, tables) in zip(panels, groups.items(), strict=True):
        rates = [rate for table in tables for rate in table]
        gaps = [0.5 * number for number, table in enumerate(tables) for _ in table]
        _bars(axes, rates, np.arange(len(rates)) + gaps, colours)
        axes.set(title=title, xlabel="Wins (%)", xlim=(0, 102), ylim=(rows - 0.8, -0.7))
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=2, frameon=False)
    return figure


def _bars(axes: Any, rates: list[Rate], places: np.ndarray, colours: dict[str, str]) -> None:
    wins = np.array([100 * rate.win_rate for rate in rates])
    reach = np.abs(100 * np.array([rate.ci95 for rate in rates]).T - wins)
    tints = [colours[rate.name] for rate in rates]
    axes.barh(places, wins, xerr=reach, color=tints, alpha=0.55, capsize=3)
    marks = {
        "each seed": (".", [rate.by_seed for rate in rates]),
        "Bonjour et al. 2022, by public notes": (
            "D",
            [[] if rate.paper is None else [rate.paper] for rate in rates],
        ),
    }
    for label, (marker, values) in marks.items():
        points = [(100 * x, y) for y, row in zip(places, values, strict=True) for x in row]
        if points:
            axes.plot(*zip(*points, strict=True), marker, color="black", mfc="white", label=label)
    axes.set_yticks(places, [rate.name for rate in rates])


def _curve(run: FinishedRun, clock: str) -> np.ndarray:
    rows = [row for row in run.metrics if "evaluation/win_rate" in row]
    last = [(run.result[clock], run.result["evaluation"]["players"][0]["win_rate"])]
    return np.array([(row[clock], row["evaluation/win_rate"]) for row in rows] or last).T
