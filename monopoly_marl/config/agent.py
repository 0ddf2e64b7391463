"""How a learning agent meets the game, and the network behind it. A saved policy records both."""

from typing import Literal

from monopoly_marl.config.options import Choice, read_option
from monopoly_marl.config.plugins import Plugin
from monopoly_marl.config.validation import Real, schema, validate

ObservationName = Literal["full", "compact"]
ActionSetName = Literal["full", "paper"]


@schema
class HybridConfig:
    """Which decisions go to fixed rules."""

    name: str
    buy: bool
    answer: bool
    bid: bool
    jail: bool
    debt: bool


@schema
class ModelConfig:
    name: str
    head: Literal["factored", "flat"]
    pass_bias: Real
    network: Plugin


@schema
class InterfaceConfig:
    observation: ObservationName
    features: Plugin | None
    actions: ActionSetName
    hybrid: HybridConfig
    mask_undo: bool


def read_hybrid(choice: Choice) -> HybridConfig:
    return validate(HybridConfig, read_option("hybrid", choice, default="rules"), "hybrid")
