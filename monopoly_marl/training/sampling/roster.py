"""Who may sit at a runner's tables, and who sits at each new one."""

import copy
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import torch

from monopoly_marl.arena.draws import Draws, Purpose
from monopoly_marl.arena.players import load_entrants
from monopoly_marl.config.schemas.opponents import BARGAINERS, MAIN
from monopoly_marl.config.schemas.train import TrainConfig
from monopoly_marl.engine.layout import Array
from monopoly_marl.league.matchmaking import MatchmakingPlan
from monopoly_marl.models.policies.base import Policy
from monopoly_marl.training.sampling.tally import Tally, tally_games, tally_meetings

Weights = dict[str, Array]


def load_arrays(policy: Policy, weights: Weights) -> None:
    policy.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})


class Roster:
    """The players that a runner has loaded. A player's index in `names` is its place.

    The places hold the main agent, `opponents.bots`, the exploiters, the bargainers, and then the
    snapshots. `stream` tells apart the games of one run: by where a resume began, and by runner.
    """

    def __init__(
        self, config: TrainConfig, policies: Sequence[Policy], stream: tuple[int, ...]
    ) -> None:
        opponents, self._main = config.opponents, policies[0]
        self.names = [MAIN, *opponents.bots, *opponents.members[1:]]
        self.bots = dict(enumerate(load_entrants(opponents.bots), start=1))
        places = [place for place in range(len(self.names)) if place not in self.bots]
        self.members = dict(zip(places, policies, strict=True))
        kinds = opponents.league and opponents.league.bargainers
        styles = product(kinds.margins, kinds.fairness, kinds.deals) if kinds else ()
        self.bargainers = dict(enumerate(styles, start=len(self.names)))
        self.names += [BARGAINERS] * len(self.bargainers)
        pushovers = kinds and kinds.pushovers
        self._pushover_share = pushovers.share if pushovers else 0
        self.pushovers = dict(enumerate(pushovers.losses if pushovers else (), len(self.names)))
        self.names += [BARGAINERS] * len(self.pushovers)
        self.snapshots: dict[int, Policy] = {}
        self._vacant: list[int] = []  # places whose snapshots are no longer needed
        self.plan: MatchmakingPlan | None = None  # in a league
        self.rng = np.random.default_rng([config.seed, *stream])
        seats = config.table_size
        self._draws = Draws(Purpose.TRAINING, config.seed, len(self.bots), seats, *stream)

    def follow(self, plan: MatchmakingPlan, fetch: Callable[[str], Weights], seated: Array) -> None:
        """Draw new games by a plan from now on, and `fetch` the snapshots that aren't yet here.

        A snapshot is kept only while it is in the plan, or its place is in `seated`, the line-ups
        of the games under way, however large the pool.
        """
        needed = {name for chances in plan.opponents.values() for name in chances}
        for place in set(self.snapshots) - {*np.unique(seated), *self._vacant}:
            if self.names[place] not in needed:
                self._vacant.append(place)
                self.names[place] = ""
        for name in sorted(needed - set(self.names)):
            if not self._vacant:
                self._vacant.append(len(self.names))
                self.snapshots[len(self.names)] = copy.deepcopy(self._main)
                self.names.append("")
            place = self._vacant.pop()
            load_arrays(self.snapshots[place], fetch(name))
            self.names[place] = name
        self.plan = plan

    def draw_games(self, count: int, seats: int | None = None) -> tuple[Array, Array]:
        """Return new games' seeds [count], and line-ups [count, seats] of indices into `names`."""
        if self.plan is None:
            return self._draws.seeds(count), self._draws.lineups(count, seats)
        places = {name: place for place, name in enumerate(self.names)}
        lineups = self.plan.lineups(places, count, seats or self._draws.seats, self.rng)
        if styles := list(self.bargainers):  # each bargainer's seat draws a style
            is_bargainer = lineups == places[BARGAINERS]
            drawn = self.rng.choice(styles, is_bargainer.sum())
            if self.pushovers:
                is_pushover = self.rng.random(len(drawn)) < self._pushover_share
                drawn[is_pushover] = self.rng.choice(list(self.pushovers), is_pushover.sum())
            lineups[is_bargainer] = drawn
        return self._draws.seeds(count), lineups

    def tally(self, games: Array, rows: Array, lineups: Array) -> Tally:
        """Count the games in `rows`: for metrics, with snapshots as one name, and for a league."""
        labels = ["snapshots" if at in self.snapshots else n for at, n in enumerate(self.names)]
        tally = tally_games(games, rows, lineups, labels)
        if self.plan is not None:
            tally.update(tally_meetings(games, rows, lineups, self.names, self.members))
        return tally
