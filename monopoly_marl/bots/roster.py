"""The bots by name, and the loop in which they play."""

from enum import IntEnum

from monopoly_marl.bots.fixed_policy import fixed_policy_move
from monopoly_marl.bots.friedman import friedman_move
from monopoly_marl.bots.random_play import random_move
from monopoly_marl.engine.agenda import advance
from monopoly_marl.engine.board import RAILROADS, UTILITIES
from monopoly_marl.engine.jit import kernel, large_kernel
from monopoly_marl.engine.layout import Array
from monopoly_marl.engine.legality import is_legal
from monopoly_marl.engine.moves import Move
from monopoly_marl.engine.referee import apply_move, apply_outcome, next_outcome
from monopoly_marl.engine.rules import Rules
from monopoly_marl.engine.state import GameState, Phase

_LIGHT_BLUE, _ORANGE, _DARK_BLUE = 1, 3, 7


class Bot(IntEnum):
    RANDOM = 0
    FP_A = 1
    FP_B = 2
    FP_C = 3
    FRIEDMAN = 4


BOTS = {bot.name.lower(): bot for bot in Bot}
NOT_A_BOT = -1


@kernel
def bot_move(game: GameState, rules: Rules, bot: int) -> Move:
    if bot == Bot.RANDOM:
        return random_move(game, rules)
    if bot == Bot.FRIEDMAN:
        return friedman_move(game, rules)
    favoured = scorned = 0
    if bot == Bot.FP_B:
        favoured = rules.sets[RAILROADS] | rules.sets[_DARK_BLUE]
        scorned = rules.sets[UTILITIES]
    elif bot == Bot.FP_C:
        favoured = rules.sets[RAILROADS] | rules.sets[_ORANGE] | rules.sets[_LIGHT_BLUE]
    return fixed_policy_move(game, rules, favoured, scorned)


@large_kernel
def play_bots(game: GameState, rules: Rules, bots: Array) -> None:
    """Play on, with `bots[seat]` in each seat, until the end or a decision of one NOT_A_BOT."""
    while game.phase != Phase.OVER:
        if game.phase >= Phase.THROW:
            apply_outcome(game, rules, next_outcome(game, rules))
        elif bots[game.actor] == NOT_A_BOT:
            return
        else:
            move = bot_move(game, rules, bots[game.actor])
            if not is_legal(game, rules, move):
                raise RuntimeError("a bot made an illegal move")
            apply_move(game, rules, move)
        advance(game, rules)
