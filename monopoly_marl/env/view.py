"""A view: the public facts of a game in dollars and counts, for rewards and extra features."""

from typing import Annotated

from monopoly_marl.engine.bits import each, has
from monopoly_marl.engine.board import DEEDS
from monopoly_marl.engine.deeds import face_value, net_worth
from monopoly_marl.engine.jit import kernel
from monopoly_marl.engine.layout import Array, Record
from monopoly_marl.engine.rules import Rules
from monopoly_marl.engine.state import BANK, GameState, in_jail, in_visit, is_alive
from monopoly_marl.env.actions import SEATS
from monopoly_marl.env.observations import place_of


class View(Record):
    """One seat's view. Players are in turn order from that seat, so `cash[0]` is its own."""

    round: int
    rank: int  # 0 while still playing, then 1 for the winner
    capped: bool  # the game has ended at the round cap
    visiting: bool  # the seat is in a visit, where every move is optional

    alive: Annotated[Array, SEATS]
    cash: Annotated[Array, SEATS]
    square: Annotated[Array, SEATS]
    in_jail: Annotated[Array, SEATS]
    net_worth: Annotated[Array, SEATS]  # as at the round cap
    weighted_worth: Annotated[Array, SEATS]  # the paper's: deeds count 1.5 times, or 2 in a set

    owner: Annotated[Array, DEEDS]  # a place in the lists above, or -1 for the bank
    houses: Annotated[Array, DEEDS]  # 5 is a hotel
    mortgaged: Annotated[Array, DEEDS]


@kernel
def write_view(game: GameState, rules: Rules, observer: int, out: View) -> None:
    out.round = game.this_round
    out.rank = game.rank[observer]
    out.capped = game.capped
    out.visiting = in_visit(game) and game.actor == observer
    for deed in range(DEEDS):
        out.owner[deed] = BANK
        out.houses[deed] = game.houses[deed]
        out.mortgaged[deed] = has(game.mortgaged, deed)
    for seat in range(game.seats):
        place, deeds = place_of(game, observer, seat), game.deeds[seat]
        out.alive[place] = is_alive(game, seat)
        out.cash[place] = game.cash[seat]
        out.square[place] = game.square[seat]
        out.in_jail[place] = in_jail(game, seat)
        out.net_worth[place] = net_worth(game, rules, seat)
        premium = face_value(game, rules, deeds) + face_value(game, rules, deeds & game.in_sets)
        out.weighted_worth[place] = out.net_worth[place] + premium // 2
        for deed in each(deeds):
            out.owner[deed] = place


@kernel
def write_views(games: Array, rules: Rules, rows: Array, seats: Array, out: Array) -> None:
    for index in range(len(rows)):
        write_view(games[rows[index]], rules, seats[index], out[index])
