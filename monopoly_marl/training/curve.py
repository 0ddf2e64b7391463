"""The learning curve, as a picture and as a line of text."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from monopoly_marl.arena.report import save_figure
from monopoly_marl.training.tracking import Metrics

_BLOCKS = "▁▂▃▄▅▆▇█"


def plot_curve(rows: list[Metrics], seats: int, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(*_series(rows, "win_rate/all"), color="#1f63b5", label="training games")
    axes.plot(
        *_series(rows, "win_rate/outright"), color="#f29224", linestyle="--", label="outright"
    )
    samples, wins = _series(rows, "evaluation/win_rate")
    reach = [abs(_series(rows, f"evaluation/ci95_{end}")[1] - wins) for end in ("low", "high")]
    axes.errorbar(samples, wins, reach, fmt="o", color="black", ms=4, label="evaluations, 95%")
    axes.axhline(100 / seats, color="grey", linestyle=":", label="par")
    axes.set(xlabel="Samples (millions)", ylabel="Wins (%)", xlim=(0, None), ylim=(0, 102))
    axes.legend(loc="best", frameon=False)
    save_figure(figure, path)


def sparkline(rows: list[Metrics], width: int = 40) -> str:
    """The win rate in training games, from first to last. Empty if no game was finished."""
    wins = _series(rows, "win_rate/all")[1]
    if not len(wins):
        return ""
    means = [part.mean() for part in np.array_split(wins, min(width, len(wins)))]
    blocks = "".join(_BLOCKS[round(mean / 100 * (len(_BLOCKS) - 1))] for mean in means)
    return f"{means[0]:.0f}% {blocks} {means[-1]:.0f}%"


def _series(rows: list[Metrics], key: str) -> np.ndarray:
    """Millions of samples, and a rate in percent."""
    points = [(row["samples"] / 1e6, 100 * row[key]) for row in rows if key in row]
    return np.array(points).reshape(-1, 2).T
