"""A training run, from its starting point to its closing table."""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING

import torch
from rich.console import Console

from monopoly_marl.arena.match import MatchResult
from monopoly_marl.cluster.local import local_ray
from monopoly_marl.config.validation import plain
from monopoly_marl.errors import InputError
from monopoly_marl.files import write_json
from monopoly_marl.training.checkpoint import write_checkpoint
from monopoly_marl.training.curve import plot_curve
from monopoly_marl.training.display import show_progress
from monopoly_marl.training.job import Job, plan_job
from monopoly_marl.training.progress import Stopwatch
from monopoly_marl.training.provenance import record_start
from monopoly_marl.training.run_folder import RunFolder
from monopoly_marl.training.signals import stop_requests
from monopoly_marl.training.snapshots import Snapshots
from monopoly_marl.training.start import rehearse, starting_point
from monopoly_marl.training.tracking import Tracker, open_tracker, read_metrics

if TYPE_CHECKING:
    from monopoly_marl.training.ppo import MonopolyPPO


class _Diverged(InputError):
    """The one error after which the weights aren't worth saving."""


class Run:
    """The folder must be claimed for as long as the run is in use."""

    def __init__(self, folder: RunFolder, console: Console) -> None:
        self.folder, self.config, self.console = folder, folder.config, console
        self.policy, self.checkpoint = starting_point(folder)
        self.progress = self.checkpoint.progress
        self.snapshots = Snapshots(folder, self.progress)
        if self.progress.samples:  # in case the run was killed between its checkpoint and this
            self.snapshots.publish(self.policy)

    def train(self) -> int | None:
        """Use up the budget. If a signal stops the run first, save it and return that signal."""
        if self._done() == 1 and self.progress.evaluated_at == self.progress.samples:
            self.console.print(f"{self.folder.path} has used its budget; raise it to train on.")
            return None
        job = plan_job(self.config, self.progress.iterations)
        torch.set_num_threads(job.learner_threads)
        rehearse(self.config, self.policy)
        if self.checkpoint.config["evaluation"]["games"] != self.config.evaluation.games:
            self.snapshots.rescore_best()
        record_start(self.folder.provenance, job)
        self.folder.write_config()
        verb = "Resuming" if self.progress.samples else "Training in"
        where = {0: "one process", 1: "1 Ray runner"}.get(job.runners, f"{job.runners} Ray runners")
        self.console.print(f"{verb} {self.folder.path}, on {where}. Ctrl-C saves and stops.")

        with open_tracker(self.folder, self.progress) as tracker, local_ray(job.runners):
            algorithm = _build_algorithm(job)
            algorithm.restore_learner(self.checkpoint.weights, self.checkpoint.optimizer)
            try:
                with stop_requests() as signals:
                    self._loop(algorithm, tracker, signals)
            except _Diverged:
                raise
            except Exception:
                self._rescue(algorithm)
                raise
            finally:
                algorithm.stop()
        return signals[0] if signals else None

    def report(self) -> MatchResult:
        """Play the kept policy on fresh seeds, and write the result and the learning curve."""
        match = self.snapshots.final_match()
        plot_curve(read_metrics(self.folder.metrics), self.config.table_size, self.folder.curve)
        totals = ("samples", "games", "iterations", "seconds", "cpu_seconds")
        result = {name: getattr(self.progress, name) for name in totals}
        policy = {"policy": str(self.folder.policy), "policy_samples": self.progress.best_at}
        write_json(self.folder.result, result | policy | {"evaluation": asdict(match)})
        return match

    def _loop(self, algorithm: "MonopolyPPO", tracker: Tracker, signals: list[int]) -> None:
        config, progress = self.config, self.progress
        clock, saved_at = Stopwatch(progress), progress.seconds
        with show_progress(self.console, progress) as show:
            while self._done() < 1 and not signals:
                stage = int(self._done() * config.evaluation.times)
                self._iterate(algorithm, tracker)
                clock.update()
                if tracker.seconds_unlogged() >= config.log_seconds:
                    tracker.log_training()
                if stage < int(self._done() * config.evaluation.times) < config.evaluation.times:
                    self._evaluate(algorithm, tracker, clock)
                elif progress.seconds - saved_at >= config.checkpoint_seconds:
                    self._save(algorithm)
                    saved_at = progress.seconds
                show(self._done(), tracker.latest)
            if signals:
                tracker.log_training()
                self._save(algorithm)
            elif progress.evaluated_at != progress.samples:
                self._evaluate(algorithm, tracker, clock)
                show(1, tracker.latest)

    def _iterate(self, algorithm: "MonopolyPPO", tracker: Tracker) -> None:
        tally, losses = algorithm.iterate(self._done())
        if not math.isfinite(losses["loss/total"]):
            raise _Diverged(
                f"the loss became {losses['loss/total']} after {self.progress.samples:,} samples, "
                "so training stopped without saving; lower algorithm.lr, or check the network"
            )
        self.progress.iterations += 1
        self.progress.samples += tally["samples"]
        self.progress.games += tally["games"]
        tracker.add(tally, losses)

    def _evaluate(self, algorithm: "MonopolyPPO", tracker: Tracker, clock: Stopwatch) -> None:
        tracker.log_training()
        self.policy.network.load_state_dict(algorithm.on_learner(lambda learner: learner.weights()))
        with clock.evaluating():
            standing = self.snapshots.add(self.policy)
        tracker.log({
            "evaluation/win_rate": standing.win_rate,
            "evaluation/outright_win_rate": standing.outright_win_rate,
            "evaluation/ci95_low": standing.ci95[0],
            "evaluation/ci95_high": standing.ci95[1],
        })  # fmt: skip
        self._save(algorithm)

    def _save(self, algorithm: "MonopolyPPO") -> None:
        self.checkpoint.config = plain(self.config)
        self.checkpoint.weights = algorithm.on_learner(lambda learner: learner.weights())
        self.checkpoint.optimizer = algorithm.on_learner(lambda learner: learner.optimizer_state())
        write_checkpoint(self.checkpoint, self.folder.checkpoint)
        self.policy.network.load_state_dict(self.checkpoint.weights)
        self.snapshots.publish(self.policy)

    def _rescue(self, algorithm: "MonopolyPPO") -> None:
        """After an error, keep what was learned, unless the weights are what went wrong."""
        weights = algorithm.on_learner(lambda learner: learner.weights()).values()
        if self.progress.samples and all(weight.isfinite().all() for weight in weights):
            self._save(algorithm)

    def _done(self) -> float:
        return self.progress.fraction(self.config)


def _build_algorithm(job: Job) -> "MonopolyPPO":
    """Imported here, since RLlib takes seconds to load and a finished run has no need of it."""
    from monopoly_marl.training.ppo import BatchedPPO
    from monopoly_marl.training.stock import StockPPO

    return (BatchedPPO if job.config.sampler == "batched" else StockPPO).for_job(job)
