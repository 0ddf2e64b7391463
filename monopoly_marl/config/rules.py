"""The switches of the engine. conf/rules/official.yaml says what each one means."""

from typing import Annotated, Literal

from pydantic import Field

from monopoly_marl.config.options import Choice, read_option
from monopoly_marl.config.validation import Count, Fraction, Money, Whole, schema, validate


@schema
class RulesConfig:
    name: str
    board: str

    starting_cash: Money
    salary: Money
    cash_tax: Fraction
    property_tax: Fraction

    doubles_throw_again: bool
    jail_fine: Money
    jail_throws: Annotated[Whole, Field(le=100)]
    cards: Literal["shuffled", "with_replacement"]

    auctions: bool
    houses: Annotated[Whole, Field(le=1000)]
    hotels: Annotated[Whole, Field(le=1000)]
    mortgage_interest: Fraction
    trading: Literal["free", "unmortgaged", "none"]
    bank_buys_at: Fraction
    bankrupt_deeds: Literal["creditor", "bank"]
    creditor_paid_in_full: bool

    max_rounds: Annotated[Count, Field(le=10**6)]
    max_visit_moves: Annotated[Count, Field(le=1000)]
    max_offers: Annotated[Whole, Field(le=1000)]
    out_of_turn_laps: Annotated[Whole, Field(le=100)]


def read_rules(choice: Choice) -> RulesConfig:
    """Rules from a name, a YAML file, or a mapping such as `{"name": "official", "salary": 0}`."""
    return validate(RulesConfig, read_option("rules", choice, default="official"), "rules")
