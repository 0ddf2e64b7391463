"""The keys of conf/analyze.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from monopoly_marl.config.evaluate import Games
from monopoly_marl.config.rules import RulesConfig
from monopoly_marl.config.validation import Count, Whole, schema

_FEWEST, _MOST = 200, 500_000  # a fit keeps each game in memory


@schema
class AnalyzeConfig:
    rules: RulesConfig
    study: Literal["squares", "valuation", "position"]
    games: Games
    jail: Literal["short", "long"]
    rolls: Annotated[Count, Field(ge=1000, le=10**11)]
    seed: Whole
    out: str
    steps: Whole
    file: str | None
    players: Annotated[list[str], Field(min_length=1)]

    def __post_init__(self) -> None:
        if (self.study == "position") != (self.file is not None):
            raise ValueError("study=position and file=, a game record, go together")
        if self.study == "valuation" and not _FEWEST <= self.games <= _MOST:
            raise ValueError(
                f"study=valuation takes {_FEWEST} to {_MOST:,} games, not {self.games}"
            )
