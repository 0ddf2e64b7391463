"""A real `train` in a process of its own, with its speed and memory as it went."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

BRIEF_EVALUATION = [
    "evaluation.times=1",
    "evaluation.games=4",
    "evaluation.final_games=4",
    "evaluation.ladder_games=0",
]
_SECONDS_BETWEEN_LOOKS = 2


@dataclass
class WatchedRun:
    rows: list[dict[str, float]]  # the metrics of training
    megabytes: list[tuple[int, float]]  # at each look, with the rows logged by then

    def speed(self, start: float = 0.1, stop: float = 1, clock: str = "cpu_seconds") -> float:
        """Samples per second of a clock, between two fractions of the run."""
        first, last = (self.rows[self._row_at(fraction)] for fraction in (start, stop))
        return (last["samples"] - first["samples"]) / (last[clock] - first[clock])

    def memory(self, start: float = 0, stop: float = 1) -> float:
        """The most MB in use between two fractions of the run."""
        first, last = self._row_at(start), self._row_at(stop)
        return max(used for rows, used in self.megabytes if first <= rows <= last)

    def _row_at(self, fraction: float) -> int:
        return round(fraction * (len(self.rows) - 1))


def watch_run(*keys: str, cores: int | None = None) -> WatchedRun:
    """Memory is that of all its processes, with shared pages counted once. Linux only."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        metrics, megabytes = Path(folder, "metrics.jsonl"), []
        train = [sys.executable, "-m", "monopoly_marl", "train", "log_seconds=1"]
        command = [*train, *BRIEF_EVALUATION, *keys, f"out={folder}"]
        with psutil.Popen(
            command, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        ) as run:
            while run.poll() is None:
                logged = metrics.read_text().count("\n") if metrics.exists() else 0
                megabytes.append((logged, _megabytes(run)))
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        if run.returncode:
            raise SystemExit(run.returncode)
        rows = map(json.loads, metrics.read_text().splitlines())
        return WatchedRun([row for row in rows if "speed/samples_per_second" in row], megabytes)


def _megabytes(run: psutil.Process) -> float:
    used = 0
    for process in (run, *run.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            used += process.memory_full_info().pss
    return used / 1e6
