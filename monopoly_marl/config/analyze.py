"""The keys of conf/analyze.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from monopoly_marl.config.rules import RulesConfig
from monopoly_marl.config.validation import Count, Whole, schema


@schema
class AnalyzeConfig:
    rules: RulesConfig
    study: Literal["squares"]
    jail: Literal["short", "long"]
    rolls: Annotated[Count, Field(ge=1000, le=10**11)]
    seed: Whole
    out: str
