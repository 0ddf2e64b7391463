"""Monopoly with trading, as a PettingZoo AEC environment.

    env = monopoly_v0.env(rules="official", observation="full", actions="full")

Arguments
    rules: a name in conf/rules/, a YAML file, or a mapping like {"name": "official", "salary": 0}.
    observation: "full"; "compact", the 240 numbers of Bonjour et al. 2022; or "appraised", which
        adds each player's chances, and the adviser's move.
    actions: "full", or "paper" for their 2,922 ids. Those hold no bids, so a fixed rule bids.
    reward: "win", "paper", a mapping with a `_target_`, or a `Reward`.
    seats: 2 to 4. The agents are "player_0" and so on, in turn order.
    features: a mapping with the `_target_` of a `Features` class, to extend the observation.
    render_mode: "ansi", "human" (prints that text), or "rgb_array".

Observation
    A dict. "observation" is a float32 vector, from the observer's seat. "action_mask" is an int8
    vector with 1 for each legal id; it is all 0 for an agent that isn't the one to decide.

Actions
    Discrete ids; `env.action_name(id)` gives each in words. An agent is asked only when it has two
    or more legal moves, and may be asked several times in a row. An illegal action raises
    `IllegalMoveError`, which says why, and changes nothing.

Rewards
    An agent is paid for a decision when its next one comes, or when it finishes. "win" pays 1 for
    an outright win, shaped by the share of net worth. "paper" pays own net worth over the others'.

The end
    The round cap is a rule of the game, so every agent ends by termination, never by truncation.
    A finished agent's info has "rank" (1 for the winner), "capped" and "round".
"""

from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from monopoly_marl.env.aec import MonopolyEnv as raw_env
from monopoly_marl.env.wrappers import BotWrapper, HybridWrapper

__all__ = ["BotWrapper", "HybridWrapper", "env", "raw_env"]


def env(*args: Any, **kwargs: Any) -> AECEnv:
    """The environment, wrapped so that using it before `reset` gives a clear error."""
    return OrderEnforcingWrapper(raw_env(*args, **kwargs))
