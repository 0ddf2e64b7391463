"""The sampler for `model=afterstate`, which plays whole games in one kernel call."""

import math
from collections import Counter
from collections.abc import Callable, Set
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from monopoly_marl.afterstates.decision import Choice
from monopoly_marl.afterstates.luck import luck_of_throws
from monopoly_marl.afterstates.positions import SEATS, Head, Position
from monopoly_marl.afterstates.trajectories import Throw
from monopoly_marl.arena.draws import FOCAL
from monopoly_marl.arena.players import Entrant, as_players, choose_actions, policies_among
from monopoly_marl.bots.play import THE_END
from monopoly_marl.bots.roster import Bot
from monopoly_marl.config.schemas.agent import NETWORK
from monopoly_marl.config.schemas.algorithms import AfterstateConfig
from monopoly_marl.config.schemas.rules import RulesConfig
from monopoly_marl.config.schemas.train import TrainConfig
from monopoly_marl.engine.layout import Array, as_bytes
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.env.afterstate_player import AfterstatePlayer, AfterstateTables
from monopoly_marl.env.batched import BatchedEnv
from monopoly_marl.env.players import Player
from monopoly_marl.models.policies.base import Policy
from monopoly_marl.training.sampling.batches import Batch, Episodes, ModuleID, row_count
from monopoly_marl.training.sampling.roster import Roster
from monopoly_marl.training.sampling.tally import Tally

_GAMES_AT_ONCE = 32  # the most, where the kernel plays every seat
_FREE = -1
_LONG_GAME = 400  # samples. Until games have been played, each is expected to give as many


class _FinishedGame(NamedTuple):
    lineup: Array
    ranks: Array
    capped: bool
    positions: Array
    explored: Array
    throws: Array
    choices: Array


class AfterstateSampler:
    """Plays whole games until they hold about `batch` samples.

    `targets` is that of an `AfterstateAlgorithm`.
    """

    def __init__(
        self,
        config: TrainConfig,
        roster: Roster,
        games: int,
        batch: int,
        targets: Callable[[Episodes, np.random.Generator], dict[str, Batch]],
    ) -> None:
        self.roster, self.targets, self.batch = roster, targets, batch
        self.keys = cast(AfterstateConfig, config.algorithm)
        self._stops_early = self.keys.max_rounds < config.rules.max_rounds
        self._is_in_kernel = all(map(_plays_in_kernel, self._players(epsilon=0.0)))
        games = min(games, _GAMES_AT_ONCE) if self._is_in_kernel else games
        self._samples_per_game = float(_LONG_GAME)
        # One for the run's own rules, and one for each of `variety`. A row is in use in just one.
        self.envs = [self._new_env(rules, games) for rules in config.training_rules]
        shares = [each.share for each in self.keys.variety]
        self._shares, self._env_of_row = [1 - sum(shares), *shares], np.full(games, _FREE)
        self.tables = AfterstateTables(self.envs[0].rules, games, training=True)

    @property
    def seated(self) -> Array:
        """The roster's places that may be in a game under way."""
        in_use = (env.seating[self._env_of_row == at] for at, env in enumerate(self.envs))
        return np.concatenate([lineups.ravel() for lineups in in_use])

    def _new_env(self, rules: RulesConfig, games: int) -> BatchedEnv:
        rounds = min(rules.max_rounds, self.keys.max_rounds)
        env = BatchedEnv(Ruleset(replace(rules, max_rounds=rounds)), [None], games, rules.seats)
        env.until = 0  # it stops at every throw, which the afterstate loop records and makes
        return env

    def sample(self, epsilon: float = 0.0) -> tuple[dict[ModuleID, Batch], Tally]:
        """Play whole games for about `batch` positions; return batches by module, and a tally."""
        players, tally, batches = self._players(epsilon), Counter[str](), {}
        finished = self._play_games(players, tally)
        for place in self.roster.members:
            if games := [game for game in finished if place in game.lineup]:
                member, episodes = self.roster.names[place], self._episodes(games, place, players)
                for network, batch in self.targets(episodes, self.roster.rng).items():
                    batches[ModuleID(member, network)] = batch
                samples = row_count(batches[ModuleID(member, NETWORK)])
                tally.update({"samples": samples, f"samples/{member}": samples})
        return batches, tally

    def _players(self, epsilon: float) -> list[Entrant]:
        """Return a player for each index of the roster's `names`. Only members get `epsilon`."""
        roster, keys = self.roster, self.keys
        exploring: dict[str, Any] = {
            "noise": keys.noise,
            "epsilon": epsilon,
            "optimism": getattr(keys, "optimism", 0.0),
        }
        members = {
            place: replace(self._training_player(policy), learns=True, **exploring)
            for place, policy in roster.members.items()
        }
        players: dict[int, Entrant] = {**roster.bots, **members}
        players |= {
            at: _bargainer(members[FOCAL], keys.offers, *way)
            for at, way in roster.bargainers.items()
        }
        players |= {
            at: _bargainer(members[FOCAL], offers=0, margin=-loss, fairness=0, deals=1)
            for at, loss in roster.pushovers.items()
        }
        players |= {at: self._training_player(policy) for at, policy in roster.snapshots.items()}
        return [players[place] for place in range(len(players))]

    def _training_player(self, policy: Policy) -> AfterstatePlayer:
        """Make a policy's player, with the shorter bargaining that training games use."""
        player, keys = cast(AfterstatePlayer, policy.entrant()), self.keys
        brief = replace(
            player.bargaining, deals=keys.deals, generations=keys.generations, visits=keys.visits
        )
        if not player.temperature:
            brief = replace(brief, offers=keys.offers, margin=keys.margin)
        return replace(player, bargaining=brief, offer_every=keys.offer_every)

    def _play_games(self, players: list[Entrant], tally: Tally) -> list[_FinishedGame]:
        """Play until finished games hold a batch, and tally and return those. The rest wait."""
        finished, samples, agents = [], 0.0, policies_among(players)
        self.tables.seat(players)
        outside = [None if isinstance(p, AfterstatePlayer) else p for p in as_players(players)]
        while samples < self.batch:
            # In the kernel a game is played to its end at once, so no more start than are needed.
            needed = math.ceil((self.batch - samples) / self._samples_per_game)
            self._start_games(outside, needed if self._is_in_kernel else None)
            for number in set(self._env_of_row.tolist()) - {_FREE}:
                env, rows = self.envs[number], np.flatnonzero(self._env_of_row == number)
                self.tables.play(env, rows, THE_END)
                if len(waiting := self._awaiting_others(env, rows)):
                    env.resume(waiting, until=0)
                if len(waiting := self._awaiting_others(env, waiting)):
                    env.step(waiting, choose_actions(env, agents, waiting))
                over = rows[env.is_over(rows)]
                tally.update(self.roster.tally(env.games, over, env.seating))
                for row in over.tolist():
                    finished.append(game := self._take_game(env, row))
                    throws = np.count_nonzero(game.positions["head"] == Head.THROW)
                    samples += len(game.positions) - throws * (1 - self.keys.kept_throws)
        self._samples_per_game = samples / len(finished)
        return finished

    def _start_games(self, players: list[Player], most: int | None) -> None:
        """Give every environment the players, and start up to `most` games, each in one drawn."""
        rows = np.flatnonzero(self._env_of_row == _FREE)[:most]
        numbers = self.roster.rng.choice(len(self.envs), len(rows), p=self._shares)
        self._env_of_row[rows] = numbers
        for number, env in enumerate(self.envs):
            env.players = players
            if len(its := rows[numbers == number]):
                env.reset(its, *self.roster.draw_games(len(its), env.seats))

    def _awaiting_others(self, env: BatchedEnv, rows: Array) -> Array:
        """Return the rows that wait for a player outside the kernel, such as a Python bot."""
        is_afterstate = self.tables.places["is_afterstate"][env.deciders(rows)]
        return rows[env.awaits_decision(rows) & ~is_afterstate]

    def _take_game(self, env: BatchedEnv, row: int) -> _FinishedGame:
        """Copy a finished game's result and trajectory, and free its row."""
        kept = self.tables.trajectories
        steps, choices = kept["steps"][row], kept["choice_count"][row]
        kept["steps"][row] = kept["choice_count"][row] = kept["unanswered"][row] = 0
        self._env_of_row[row] = _FREE
        return _FinishedGame(
            lineup=env.seating[row].copy(),
            ranks=env.games["rank"][row, :SEATS].copy(),
            capped=bool(env.games["capped"][row]),
            positions=as_bytes(kept["positions"][row, :steps]).copy().view(Position.dtype),
            explored=kept["explored"][row, :steps] > 0,
            throws=as_bytes(kept["throws"][row, :steps]).copy(),
            choices=as_bytes(kept["choices"][row, :choices]).copy().view(Choice.dtype),
        )

    def _episodes(self, games: list[_FinishedGame], place: int, players: list[Entrant]) -> Episodes:
        """Join games into `Episodes`, with the values and choices of roster member `place`."""
        critic = cast(AfterstatePlayer, players[place]).critic
        positions = np.concatenate([as_bytes(g.positions) for g in games]).view(Position.dtype)
        lengths = [len(game.positions) for game in games]
        own = [as_bytes(g.choices)[g.lineup[g.choices["seat"]] == place] for g in games]
        choices = np.concatenate(own).view(Choice.dtype)
        choice_games = np.repeat(np.arange(len(games)), [len(each) for each in own])
        choices["next_step"] += (np.cumsum(lengths) - lengths)[choice_games]
        throws = np.concatenate([game.throws for game in games]).view(Throw.dtype)
        luck = np.zeros((len(positions), SEATS), np.float32)
        if self.keys.least_stake is not None:
            luck = luck_of_throws(
                positions, throws, critic, self.tables.rules, self.keys.least_stake
            )
        return Episodes(
            luck=luck,
            positions=positions,
            values=critic.chances(positions, self.tables.rules),
            explored=np.concatenate([game.explored for game in games]),
            ends=np.cumsum(lengths),
            results=np.array([game.ranks == 1 for game in games], np.float32),
            truncated=np.array([game.capped and self._stops_early for game in games]),
            has_bots=_seats_any(games, self.roster.bots.keys()),
            has_pushover=_seats_any(games, self.roster.pushovers.keys()),
            choices=choices,
            choice_games=choice_games,
        )


def _seats_any(games: list[_FinishedGame], places: Set[int]) -> Array:
    """Tell which games have a player from any of the roster's `places`."""
    return np.array([not places.isdisjoint(game.lineup) for game in games])


def _bargainer(
    main: AfterstatePlayer, offers: int, margin: float, fairness: float, deals: int
) -> Entrant:
    """Make a player of the main agent's network that bargains by protocol, in some style."""
    style = replace(
        main.bargaining,
        margin=margin,
        concession=margin,
        fairness=fairness,
        deals=deals,
        offers=offers,
        visits="after_throw",
    )
    return replace(main, bargaining=style, temperature=0.0, epsilon=0.0, optimism=0.0, learns=False)


def _plays_in_kernel(player: Entrant) -> bool:
    if isinstance(player, AfterstatePlayer):
        return player.critic.in_torch is None
    return isinstance(player, Bot)
