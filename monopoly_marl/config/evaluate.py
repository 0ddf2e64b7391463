"""The keys of conf/evaluate.yaml."""

from typing import Annotated

from pydantic import Field

from monopoly_marl.config.rules import RulesConfig
from monopoly_marl.config.validation import Count, Whole, schema

Games = Annotated[Count, Field(le=10**7)]


@schema
class EvaluateConfig:
    rules: RulesConfig
    players: Annotated[list[str], Field(min_length=2, max_length=10)]
    seats: Count | None
    games: Games
    seed: Whole
    out: str

    def __post_init__(self) -> None:
        players = len(self.players)
        if self.seats is None and players > 4:
            raise ValueError(f"a table has four seats; for {players} players, set seats={players}")
        if self.seats not in (None, players):
            raise ValueError(f"seats is {self.seats}, but players lists {players}")
