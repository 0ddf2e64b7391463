"""Players by name: bots, and saved policies. torch is imported only if one is a policy."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from monopoly_marl.bots.roster import BOTS, Bot
from monopoly_marl.env.batched import Player
from monopoly_marl.errors import InputError, unknown

if TYPE_CHECKING:
    from monopoly_marl.models.policy import Policy

Entrant: TypeAlias = "Bot | Policy"


def check_names(names: Sequence[str]) -> None:
    """Refuse an unknown bot or a missing folder, without the wait for loading anything."""
    for name in names:
        if name.lower() not in BOTS and not Path(name).expanduser().exists():
            if "/" in name:
                raise InputError(f"the policy folder {name} doesn't exist")
            raise unknown("bot", name, BOTS)


def load_entrants(names: Sequence[str]) -> list[Entrant]:
    check_names(names)
    loaded = {name: _load(name) for name in set(names)}
    return [loaded[name] for name in names]


def _load(name: str) -> Entrant:
    if name.lower() in BOTS:
        return BOTS[name.lower()]
    from monopoly_marl.models.policy_files import load_policy

    return load_policy(name)


def as_players(entrants: Sequence[Entrant]) -> list[Player]:
    return [entrant if isinstance(entrant, Bot) else entrant.interface for entrant in entrants]


def policies_among(entrants: Sequence[Entrant]) -> dict[int, "Policy"]:
    return {place: each for place, each in enumerate(entrants) if not isinstance(each, Bot)}
