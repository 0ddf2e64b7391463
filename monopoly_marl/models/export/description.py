"""What an exported file says of itself."""

from dataclasses import replace
from typing import Any

import numpy as np

from monopoly_marl.config.agent import AlgorithmName, InterfaceConfig, ModelConfig, read_hybrid
from monopoly_marl.config.rules import RulesConfig
from monopoly_marl.config.validation import schema
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.env.action_names import action_name
from monopoly_marl.env.interface import LAYOUTS
from monopoly_marl.env.observations import MONEY
from monopoly_marl.models.policy import Policy

VERSION = 1
_OUTPUTS = {
    "ppo": "log-probabilities, -inf where illegal: sample from them",
    "dqn": "Q-values, -inf where illegal: take the highest",
}


@schema
class Description:
    format: str
    version: int
    inputs: dict[str, str]
    output: str
    left_to_caller: list[str]  # what the policy was trained with, and the file can't do itself
    algorithm: AlgorithmName
    interface: InterfaceConfig
    model: ModelConfig
    rules: RulesConfig
    dollars_per_unit: int
    observation_names: list[str]
    action_names: list[str]


def is_whole(interface: InterfaceConfig) -> bool:
    """The rules need all that `full` shows, and an id for each of their moves."""
    return interface.observation != "compact" and interface.actions == "full"


def callers_interface(interface: InterfaceConfig) -> InterfaceConfig:
    """How the file meets the game: a whole one, with no help at all."""
    bare = replace(interface, hybrid=read_hybrid("none"), mask_undo=False)
    return bare if is_whole(interface) else interface


def describe(policy: Policy, rules: Ruleset) -> Description:
    interface, features, actions = (
        policy.interface.config,
        policy.interface.observation_size,
        policy.interface.actions,
    )
    helps = {name: getattr(interface.hybrid, name) for name in ("buy", "answer", "jail", "debt")}
    helps |= {"bid": interface.hybrid.bid or interface.actions == "paper"}
    helps |= {"mask_undo": interface.mask_undo}
    left = [name for name, used in helps.items() if used and not is_whole(interface)]
    names = _names(LAYOUTS[interface.observation])
    return Description(
        format="monopoly-marl export",
        version=VERSION,
        inputs={"observation": f"float32[B, {features}]", "action_mask": f"bool[B, {actions}]"},
        output=f"float32[B, {actions}]: {_OUTPUTS[policy.algorithm]}",
        left_to_caller=left + ["features"] * (interface.features is not None),
        algorithm=policy.algorithm,
        interface=interface,
        model=policy.model,
        rules=rules.config,
        dollars_per_unit=MONEY,
        observation_names=names + [f"features[{n}]" for n in range(features - len(names))],
        action_names=[action_name(rules, action) for action in range(actions)],
    )


def _names(layout: np.dtype[Any], name: str = "") -> list[str]:
    """Of each number in a record, in order, as "compact.players[0].cash"."""
    if layout.subdtype is not None:
        inner, shape = layout.subdtype
        return [each for at in np.ndindex(shape) for each in _names(inner, f"{name}{list(at)}")]
    fields = layout.names or ()
    within = [each for field in fields for each in _names(layout[field], f"{name}.{field}")]
    return within or [name.lstrip(".")]
