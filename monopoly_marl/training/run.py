"""A training run, from its starting point to its closing table."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from rich.console import Console

from monopoly_marl.arena.draws import Purpose
from monopoly_marl.arena.match import MatchResult, Standing, play_match
from monopoly_marl.arena.players import load_entrants
from monopoly_marl.cluster.local import local_ray
from monopoly_marl.config.validation import plain
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.errors import InputError
from monopoly_marl.files import write_json
from monopoly_marl.models.policy import Policy
from monopoly_marl.models.policy_files import copy_policy, load_policy, save_policy
from monopoly_marl.training.checkpoint import write_checkpoint
from monopoly_marl.training.curve import plot_curve
from monopoly_marl.training.display import show_progress
from monopoly_marl.training.job import Job, plan_job
from monopoly_marl.training.progress import Stopwatch
from monopoly_marl.training.provenance import record_start
from monopoly_marl.training.run_folder import RunFolder
from monopoly_marl.training.signals import stop_requests
from monopoly_marl.training.start import rehearse, starting_point
from monopoly_marl.training.tracking import Tracker, open_tracker, read_metrics

if TYPE_CHECKING:
    from monopoly_marl.training.ppo import MonopolyPPO


class Run:
    """The folder must be claimed for as long as the run is in use."""

    def __init__(self, folder: RunFolder, console: Console) -> None:
        self.folder, self.config, self.console = folder, folder.config, console
        self.policy, self.checkpoint = starting_point(folder)
        self.progress = self.checkpoint.progress
        self._diverged = False
        self.rules = Ruleset(self.config.rules)
        self.opponents = load_entrants(self.config.opponents.bots)

    def train(self) -> int | None:
        """Use up the budget. If a signal stops the run first, save it and return that signal."""
        if self._done() == 1 and self.progress.evaluated_at == self.progress.samples:
            self.console.print(f"{self.folder.path} has used its budget; raise it to train on.")
            return None
        job = plan_job(self.config, self.progress.iterations)
        torch.set_num_threads(job.learner_threads)
        rehearse(self.config, self.policy)
        self._rescore_best()
        record_start(self.folder.provenance, job)
        self.folder.write_config()
        verb = "Resuming" if self.progress.samples else "Training in"
        where = (
            f"{job.runners} Ray runner{'s' * (job.runners > 1)}" if job.runners else "one process"
        )
        self.console.print(f"{verb} {self.folder.path}, on {where}. Ctrl-C saves and stops.")

        with open_tracker(self.folder, self.progress) as tracker, local_ray(job.runners):
            algorithm = _build_algorithm(job)
            try:
                algorithm.restore_learner(self.checkpoint.weights, self.checkpoint.optimizer)
                with stop_requests() as signals:
                    self._loop(algorithm, tracker, signals)
            except Exception:
                self._rescue(algorithm)
                raise
            finally:
                algorithm.stop()
        return signals[0] if signals else None

    def report(self) -> MatchResult:
        """Play the kept policy on fresh seeds, and write the result and the learning curve."""
        self._publish_best()
        kept = load_policy(self.folder.policy)
        match = self._match(kept, self.config.evaluation.final_games, Purpose.REPORT)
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
            self._diverged = True
            raise InputError(
                f"the loss became {losses['loss/total']} after {self.progress.samples:,} samples, "
                "so training stopped without saving; lower algorithm.lr, or check the network"
            )
        self.progress.iterations += 1
        self.progress.samples += tally["samples"]
        self.progress.games += tally["games"]
        tracker.add(tally, losses)

    def _evaluate(self, algorithm: "MonopolyPPO", tracker: Tracker, clock: Stopwatch) -> None:
        """Keep a snapshot, and make it the run's policy if it is the best so far."""
        progress = self.progress
        tracker.log_training()
        self.policy.network.load_state_dict(algorithm.on_learner(lambda learner: learner.weights()))
        with clock.evaluating():
            standing = self._standing(self.policy)
        tracker.log({
            "evaluation/win_rate": standing.win_rate,
            "evaluation/outright_win_rate": standing.outright_win_rate,
            "evaluation/ci95_low": standing.ci95[0],
            "evaluation/ci95_high": standing.ci95[1],
        })  # fmt: skip
        self._save_policy(self.folder.snapshot(progress.samples))
        progress.evaluated_at = progress.samples
        if (standing.outright_win_rate, standing.win_rate) >= progress.best_score:
            progress.best_at = progress.samples
            progress.best_score = standing.outright_win_rate, standing.win_rate
        self._save(algorithm)

    def _save(self, algorithm: "MonopolyPPO") -> None:
        self.checkpoint.config = plain(self.config)
        self.checkpoint.weights = algorithm.on_learner(lambda learner: learner.weights())
        self.checkpoint.optimizer = algorithm.on_learner(lambda learner: learner.optimizer_state())
        write_checkpoint(self.checkpoint, self.folder.checkpoint)
        self.policy.network.load_state_dict(self.checkpoint.weights)
        self._publish_best()

    def _rescue(self, algorithm: "MonopolyPPO") -> None:
        """After an error, keep what was learned, unless the weights are what went wrong."""
        weights = algorithm.on_learner(lambda learner: learner.weights()).values()
        if (
            self.progress.samples
            and not self._diverged
            and all(w.isfinite().all() for w in weights)
        ):
            self._save(algorithm)

    def _rescore_best(self) -> None:
        """Scores compare only over the same games, and a resume may ask for more or fewer."""
        best, before = self.progress.best_at, self.checkpoint.config["evaluation"]["games"]
        if best is not None and before != self.config.evaluation.games:
            standing = self._standing(load_policy(self.folder.policy))
            self.progress.best_score = standing.outright_win_rate, standing.win_rate

    def _standing(self, policy: Policy) -> Standing:
        return self._match(policy, self.config.evaluation.games, Purpose.SELECTION).players[0]

    def _publish_best(self) -> None:
        """OUT/policy is a copy of the best snapshot or, until there is one, the latest weights."""
        best = self.progress.best_at
        if best is not None and self.folder.snapshot(best).exists():
            copy_policy(self.folder.snapshot(best), self.folder.policy)
        elif best is None or not self.folder.policy.exists():
            self._save_policy(self.folder.policy)

    def _save_policy(self, path: Path) -> None:
        training = {"samples": self.progress.samples, "config": plain(self.config)}
        save_policy(self.policy, path, training)

    def _match(self, policy: Policy, games: int, purpose: Purpose) -> MatchResult:
        config = self.config
        names, entrants = ["policy", *config.opponents.bots], [policy, *self.opponents]
        return play_match(
            self.rules, names, entrants, config.table_size, games, config.seed, purpose
        )

    def _done(self) -> float:
        return self.progress.fraction(self.config)


def _build_algorithm(job: Job) -> "MonopolyPPO":
    """Imported here, since RLlib takes seconds to load and a finished run has no need of it."""
    from monopoly_marl.training.ppo import BatchedPPO
    from monopoly_marl.training.stock import StockPPO

    return (BatchedPPO if job.config.sampler == "batched" else StockPPO).for_job(job)
