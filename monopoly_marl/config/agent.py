"""How a learning agent meets the game, and the network behind it. A saved policy records both."""

from typing import Literal

from monopoly_marl.config.options import Choice, read_option
from monopoly_marl.config.plugins import Plugin
from monopoly_marl.config.validation import Real, schema, validate

AlgorithmName = Literal["ppo", "dqn"]
ObservationName = Literal["full", "compact", "appraised"]
ActionSetName = Literal["full", "paper"]


@schema
class HybridConfig:
    """Which decisions go to fixed rules, or to a second learner."""

    name: str
    buy: bool
    answer: bool
    bid: bool
    jail: bool
    debt: bool
    learned: bool

    def __post_init__(self) -> None:
        if self.learned and self.buy and self.answer:
            raise ValueError(
                "with buy and answer left to rules, the second learner would have no decisions; "
                "use hybrid=learned"
            )


@schema
class ModelConfig:
    name: str
    head: Literal["factored", "flat"]
    pass_bias: Real
    dueling: bool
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
