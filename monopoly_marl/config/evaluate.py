"""The keys of conf/evaluate.yaml."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from monopoly_marl.config.rules import RulesConfig
from monopoly_marl.config.validation import Count, Whole, schema

MAX_GAMES = 10**7
Games = Annotated[Count, Field(le=MAX_GAMES)]


def _all_or_none(value: object) -> object:
    return MAX_GAMES * value if isinstance(value, bool) else value


@schema
class EvaluateConfig:
    rules: RulesConfig
    players: Annotated[list[str], Field(min_length=2, max_length=10)]
    seats: Count | None
    games: Games
    seed: Whole
    save_games: Annotated[Whole, BeforeValidator(_all_or_none)]
    out: str

    def __post_init__(self) -> None:
        players = len(self.players)
        if self.seats is None and players > 4:
            raise ValueError(f"a table has four seats; for {players} players, set seats={players}")
        if self.seats not in (None, players):
            raise ValueError(f"seats is {self.seats}, but players lists {players}")
