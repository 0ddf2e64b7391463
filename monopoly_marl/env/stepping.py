"""The kernels behind `BatchedEnv`. Each works on the games listed in `rows`."""

from monopoly_marl.bots.roster import play_bots
from monopoly_marl.engine.bits import each, only
from monopoly_marl.engine.chance import whim
from monopoly_marl.engine.jit import kernel
from monopoly_marl.engine.layout import Array
from monopoly_marl.engine.referee import play, start
from monopoly_marl.engine.rules import Rules
from monopoly_marl.engine.state import Phase
from monopoly_marl.env.actions import ACTIONS, move_of
from monopoly_marl.env.hybrid import rule_decides, rule_move
from monopoly_marl.env.masks import WORDS, first_set, is_set, write_mask
from monopoly_marl.env.view import write_view

NO_ACTION = -1
_ACTION_COUNT = len(ACTIONS)
_FINEST = 2**30


@kernel
def start_games(games: Array, rules: Rules, rows: Array, seats: int, seeds: Array) -> None:
    for index, row in enumerate(rows):
        start(games[row], rules, seats, seeds[index])


@kernel
def first_illegal(legal: Array, rows: Array, actions: Array) -> int:
    """The place of the first action that its game's mask doesn't allow, or -1."""
    for index, row in enumerate(rows):
        if not 0 <= actions[index] < _ACTION_COUNT or not is_set(legal[row], actions[index]):
            return index
    return -1


@kernel
def play_games(
    games: Array, rules: Rules, bots: Array, remits: Array, legal: Array, rows: Array, actions: Array
) -> None:
    """Play each game's action, if it has one, then on until an agent has a real choice.

    Bots, hybrid rules and moves that are the only legal one never reach an agent.
    """
    for index, row in enumerate(rows):
        game, action = games[row], actions[index]
        while True:
            if action == NO_ACTION:
                play_bots(game, rules, bots[row])
                if game.phase == Phase.OVER:
                    for word in range(WORDS):
                        legal[row, word] = 0
                    break
                remit = remits[row, game.actor]
                if not rule_decides(game, rules, remit):
                    if write_mask(game, rules, remit, legal[row]) > 1:
                        break
                    action = first_set(legal[row])
            ruled = action == NO_ACTION
            play(game, rules, rule_move(game, rules) if ruled else move_of(game, rules, action))
            action = NO_ACTION


@kernel
def open_transitions(games: Array, rules: Rules, rows: Array, waiting: Array, views: Array) -> None:
    """Note what each actor sees as it decides. `waiting[row]` holds the seats owed a reward."""
    for row in rows:
        game = games[row]
        write_view(game, rules, game.actor, views[row, game.actor])
        waiting[row] |= only(game.actor)


@kernel
def close_transitions(games: Array, rows: Array, waiting: Array, closed: Array) -> int:
    """List as (row, seat) the waiting seats that now decide again or have finished; count them."""
    found = 0
    for row in rows:
        game = games[row]
        for seat in each(waiting[row]):
            if game.rank[seat] or seat == game.actor:
                waiting[row] &= ~only(seat)
                closed[0, found], closed[1, found] = row, seat
                found += 1
    return found


@kernel
def draw_uniforms(games: Array, rows: Array, out: Array) -> None:
    for index, row in enumerate(rows):
        for column in range(out.shape[1]):
            out[index, column] = (whim(games[row], games[row].actor, _FINEST) + 0.5) / _FINEST
