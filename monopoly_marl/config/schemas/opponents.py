"""The keys of conf/opponents/."""

from typing import Annotated, Literal

from pydantic import Field

from monopoly_marl.config.schemas.agent import Deals
from monopoly_marl.config.validation import Count, Fraction, Real, Whole, schema

MAIN = "main"
BARGAINERS = "bargainers"
Priority = Literal["hard", "even", "uniform"]


@schema
class ExploitersConfig:
    count: Annotated[Whole, Field(le=16)]
    tables: Fraction
    resets: Fraction


@schema
class PushoversConfig:
    share: Fraction
    losses: Annotated[list[Real], Field(min_length=1, max_length=16)]


@schema
class BargainersConfig:
    weight: Real
    margins: Annotated[list[Real], Field(min_length=1, max_length=16)]
    fairness: Annotated[list[Fraction], Field(min_length=1, max_length=16)]
    deals: Annotated[list[Deals], Field(min_length=1, max_length=16)]
    pushovers: PushoversConfig | None = None


@schema
class LeagueConfig:
    self_play: Real
    prioritised: Real
    forgotten: Real
    fixed: Real
    bargainers: BargainersConfig | None = None
    priority: Priority
    mixed_tables: Fraction
    memory: Count
    main_exploiters: ExploitersConfig
    league_exploiters: ExploitersConfig
    reset_to: Fraction
    snapshot_samples: Count
    exploiter_ahead: Fraction
    exploiter_meetings: Count
    exploiter_samples: Count
    pool: Annotated[Count, Field(le=10_000)]
    cast: Annotated[Count, Field(le=64)]
    recast_every: Count

    def __post_init__(self) -> None:
        if not self.own_weight + self.fixed:
            raise ValueError("self_play, prioritised, forgotten and fixed can't all be 0")
        if sum(kind.tables / kind.count for kind in self.exploiters.values()) >= 1:
            raise ValueError("the exploiters' tables leave none for the main agent")
        if not all(kind.tables for kind in self.exploiters.values()):
            raise ValueError("an exploiter needs some tables; for none, set its count to 0")

    @property
    def own_weight(self) -> float:
        """The total weight of the opponents that the league makes for itself: all but the bots."""
        bargainers = self.bargainers.weight if self.bargainers else 0
        return self.self_play + self.prioritised + self.forgotten + bargainers

    @property
    def exploiters(self) -> dict[str, ExploitersConfig]:
        """The config of each exploiter, by a name such as main_exploiter_1."""
        kinds = {"main_exploiter": self.main_exploiters, "league_exploiter": self.league_exploiters}
        return {f"{name}_{n + 1}": kind for name, kind in kinds.items() for n in range(kind.count)}


@schema
class OpponentsConfig:
    name: str
    bots: list[str]
    league: LeagueConfig | None = None

    def __post_init__(self) -> None:
        if not self.bots and not (self.league and self.league.own_weight):
            raise ValueError("bots needs at least 1 player, or there is nobody to play against")
        if self.league and self.league.bargainers and BARGAINERS in self.bots:
            raise ValueError(
                f"{BARGAINERS} is the league's own; for a folder, write ./{BARGAINERS}"
            )
        if self.league and (taken := set(self.bots) & set(self.members)):
            raise ValueError(
                f"{min(taken)} is a league member's name; for a folder, write ./{min(taken)}"
            )

    @property
    def members(self) -> list[str]:
        """The names of the policies that train, the main agent first."""
        return [MAIN, *(self.league.exploiters if self.league else ())]
