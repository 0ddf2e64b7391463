"""A simulation's figures as a table, CSV rows and line charts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from monopoly_marl.arena.report import save_figure
from monopoly_marl.config.validation import plain
from monopoly_marl.studies.economy.figures import Interval, PointFigures
from monopoly_marl.studies.sheets import Sheet, span

MOST_LINES = 12
Row = dict[str, Any]
Spot = tuple[Any, float, float, float]  # x, y, and y's interval


class Chart(NamedTuple):
    """What to draw, for matplotlib here and for the web page."""

    name: str
    title: str
    x: str
    y: str
    lines: dict[str, list[Spot]]
    log_x: bool = False


def charts_of(points: Sequence[PointFigures]) -> list[Chart]:
    """Across is the last key that has several values. The others tell the lines apart."""
    keys = [key for key in points[0].values if len({str(p.values.get(key)) for p in points}) > 1]
    across = keys[-1] if keys else ""
    length, unfinished, wins, survival, gini = (defaultdict(list) for _ in range(5))
    for point in points:
        x, line = point.values.get(across, "all games"), _label(point.values, keys[:-1])
        length[line].append((x, point.mean_rounds, *point.mean_rounds_ci95))
        unfinished[line].append(_percent(x, point.unfinished_share, point.unfinished_share_ci95))
        for number, seat in enumerate(point.seats, start=1):
            name = ", ".join(filter(None, (line, f"seat {number}")))
            wins[name].append(_percent(x, seat.win_rate, seat.ci95))
        name, moments = _label(point.values, keys), point.over_time
        survival[name] = [_percent(m.round, m.survival, m.survival_ci95) for m in moments]
        gini[name] = [(m.round, m.gini, *m.gini_ci95) for m in moments]
    charts = [
        Chart("length", "Length of a game", across, "Mean rounds", length),
        Chart("unfinished", "Games ended by the round cap", across, "Games (%)", unfinished),
        Chart("wins", "Wins by seat", across, "Wins (%)", wins),
        Chart("survival", "Games still going", "Round", "Games (%)", survival, log_x=True),
        Chart("gini", "Inequality of net worth", "Round", "Gini coefficient", gini, log_x=True),
    ]
    return list(map(_thinned, charts))


def plot_chart(chart: Chart, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for place, (name, spots) in enumerate(chart.lines.items()):
        is_numeric = all(type(spot[0]) in (int, float) for spot in spots)
        x, y, low, high = zip(*(sorted(spots) if is_numeric else spots), strict=True)
        at = x if is_numeric else [_literal(str(value)) for value in x]
        marker = "os^Dv<>pXP*h"[place]
        (line,) = axes.plot(at, y, marker=marker, markersize=4, label=_literal(name))
        axes.vlines(at, low, high, color=line.get_color(), linewidth=1)
    axes.set(xlabel=chart.x, ylabel=chart.y, title=f"{chart.title}, with 95% intervals")
    axes.set_ylim(bottom=0)
    if chart.log_x:
        axes.set_xscale("log")
    if len(chart.lines) > 1:
        figure.legend(loc="outside right upper", frameon=False, fontsize="small")
    save_figure(figure, path)


def points_sheet(points: Sequence[PointFigures]) -> Sheet:
    keys = list(points[0].values)
    rows = [
        [
            *(str(point.values.get(key)) for key in keys),
            f"{point.mean_rounds:,.1f} ± {point.mean_rounds_ci95[1] - point.mean_rounds:,.1f}",
            f"{point.trimmed_mean_rounds:,.1f}",
            f"{point.unfinished_share:.1%} ({span(*point.unfinished_share_ci95)})",
            " ".join(f"{100 * seat.win_rate:2.0f}" for seat in point.seats),
        ]
        for point in points
    ]
    headers = [*keys, "Mean rounds", "Trimmed", "Unfinished", "Wins by seat (%)"]
    note = f"{points[0].games:,} games a point, with 95% intervals."
    return Sheet("points", "Games at each point", note, headers, rows, labels=len(keys))


def point_rows(points: Sequence[PointFigures]) -> list[Row]:
    rows = []
    for point in map(plain, points):
        row, seats, _ = (point.pop(key) for key in ("values", "seats", "over_time"))
        row |= _flat(point)
        for number, seat in enumerate(seats, start=1):
            row |= _flat({f"seat_{number}_{key}": value for key, value in seat.items()})
        rows.append(row)
    return rows


def time_rows(points: Sequence[PointFigures]) -> list[Row]:
    return [point.values | _flat(plain(moment)) for point in points for moment in point.over_time]


def _flat(figures: Row) -> Row:
    flat: Row = {}
    for key, value in figures.items():
        is_interval = isinstance(value, list)
        flat |= {f"{key}_low": value[0], f"{key}_high": value[1]} if is_interval else {key: value}
    return flat


def _label(values: Mapping[str, Any], keys: Sequence[str]) -> str:
    return ", ".join(f"{key} {values.get(key)}" for key in keys)


def _literal(text: str) -> str:
    """Between two dollar signs, matplotlib would read mathematics."""
    return text.replace("$", r"\$")


def _percent(x: Any, share: float, interval: Interval) -> Spot:
    return x, 100 * share, 100 * interval[0], 100 * interval[1]


def _thinned(chart: Chart) -> Chart:
    """Too many lines can't be read. These are spread evenly, and the CSV files have them all."""
    names = list(chart.lines)
    if len(names) <= MOST_LINES:
        return chart
    kept = (names[n * (len(names) - 1) // (MOST_LINES - 1)] for n in range(MOST_LINES))
    title = f"{chart.title} ({MOST_LINES} of {len(names)} lines)"
    return chart._replace(title=title, lines={name: chart.lines[name] for name in kept})
