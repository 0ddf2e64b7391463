"""`observation=appraised`: `full`, and then what the `valuation` bot makes of the same position.

The bot's sums are hard for a small network to learn and cheap to do. Its advice is no rule: a
policy is free to do anything else. Nothing here draws on chance, or on what a seat can't see.
"""

from typing import Annotated

import numpy as np

from monopoly_marl.bots.by_prices import may_offer, move_by_prices
from monopoly_marl.bots.dealing import (
    Verdict,
    close_deal,
    is_fair,
    move_deeds,
    spendable,
    weigh_price,
)
from monopoly_marl.bots.mind import Mind
from monopoly_marl.bots.purse import cash_reserve, rents_ahead
from monopoly_marl.engine.bits import count, each, only
from monopoly_marl.engine.board import DEEDS
from monopoly_marl.engine.jit import kernel, large_kernel
from monopoly_marl.engine.layout import Array, Record
from monopoly_marl.engine.moves import Move, Verb
from monopoly_marl.engine.rules import Rules
from monopoly_marl.engine.state import GameState, Phase, is_alive
from monopoly_marl.engine.trade import held_offer, tradable
from monopoly_marl.env.actions import (
    BIDS,
    OPPONENTS,
    PRICES,
    SEATS,
    TOP_UPS,
    VERB_OF,
    Kind,
    bid_amount,
    offer_items,
    opponent_seat,
)
from monopoly_marl.env.observations import DECISIONS, MONEY, Full, place_of, write_full
from monopoly_marl.valuation.appraisal_kernels import chance, open_books

_KIND_OF = np.array([VERB_OF.index(verb) for verb in Verb])
_SLACK = 1.1  # a bid this many times the bot's limit is near enough


class Advice(Record, scalar=np.float32):
    """The bot's move, as the fields of the nearest action id, each one-hot."""

    kind: Annotated[Array, len(Kind)]
    opponent: Annotated[Array, OPPONENTS]
    own: Annotated[Array, DEEDS]
    theirs: Annotated[Array, DEEDS]
    terms: Annotated[Array, len(BIDS)]


class Appraised(Record, scalar=np.float32):
    full: Full
    chance: Annotated[Array, SEATS]  # of winning
    deeds_promise: Annotated[Array, SEATS]  # as in `Account`, as are the next two
    houses_promise: Annotated[Array, SEATS]
    spare: Annotated[Array, SEATS]
    # The rest is zero for an observer who isn't the one to decide.
    rents_ahead: float
    bid_limit: float
    own_gain: float  # from the offer being answered, or else from the one advised
    partners_gain: float
    advice: Advice


@kernel
def write_appraised_batch(
    games: Array, rules: Rules, mind: Mind, rows: Array, seats: Array, out: Array
) -> None:
    """`mind` makes no offers of its own, since it would draw them at random."""
    for index in range(len(rows)):
        write_appraised(games[rows[index]], rules, mind, seats[index], out[index])


@large_kernel
def write_appraised(
    game: GameState, rules: Rules, mind: Mind, observer: int, out: Appraised
) -> None:
    write_full(game, rules, observer, out.full)
    open_books(game, rules, mind.prices, mind.books)
    for seat in each(game.alive):
        place, account = place_of(game, observer, seat), mind.books.now[seat]
        out.chance[place] = chance(mind.books, seat)
        out.deeds_promise[place] = account.deeds_promise / (4 * MONEY)
        out.houses_promise[place] = account.houses_promise / (4 * MONEY)
        out.spare[place] = account.spare / MONEY
    if game.phase >= DECISIONS or game.actor != observer:
        return
    out.rents_ahead = rents_ahead(game, rules, mind.prices, 1.0) / MONEY
    if game.phase == Phase.ANSWER:
        sender, gets, gives = held_offer(game, observer)
        move_deeds(game, rules, mind, sender, gives.deeds, gets.deeds)
        price = gives.cash - gets.cash
        _note_gains(weigh_price(game, rules, mind, sender, gives.deeds, gets.deeds, price), out)
    first_chance = game.phase == Phase.POST_ROLL and game.visit_moves == 0
    if not (first_chance and may_offer(game, rules) and _advise_offer(game, rules, mind, out)):
        _advise(game, rules, move_by_prices(game, rules, mind), out)


@kernel
def _note_gains(verdict: Verdict, out: Appraised) -> None:
    out.own_gain, out.partners_gain = np.tanh(verdict.ours / 256), np.tanh(verdict.theirs / 256)


@kernel
def _advise(game: GameState, rules: Rules, move: Move, out: Appraised) -> None:
    kind = _KIND_OF[move.verb.value]
    if move.verb == Verb.BID:
        out.bid_limit, best, most = move.amount / MONEY, 0, 0
        for terms in range(len(BIDS)):
            amount = bid_amount(game, rules, terms)
            if most < amount <= min(_SLACK * move.amount, game.cash[game.actor]):
                best, most = terms, amount
        out.advice.terms[best] = most > 0
        kind = kind if most else Kind.PASS.value
    elif move.verb in (Verb.BUILD, Verb.SELL_BUILDING):
        out.advice.own[count(rules.streets & (only(move.deed) - 1))] = 1
    elif move.verb in (Verb.MORTGAGE, Verb.REDEEM, Verb.SELL_DEED):
        out.advice.own[move.deed] = 1
    out.advice.kind[kind] = 1


@large_kernel
def _advise_offer(game: GameState, rules: Rules, mind: Mind, out: Appraised) -> bool:
    """The best offer with an id that completes a set, gains, and that the bot would accept."""
    seat, best, most = game.actor, (0, 0, 0, 0, 0), Verdict(0.0, 0.0, 0.0)
    mine, reserve = tradable(game, rules, seat) & ~game.in_sets, cash_reserve(game, rules, mind)
    for opponent in range(game.seats - 1):
        other = opponent_seat(game, opponent)
        if not is_alive(game, other):
            continue
        theirs = tradable(game, rules, other) & ~game.in_sets
        gives, takes = mine & game.begun[other], theirs & game.begun[seat]
        for own in each(gives | only(DEEDS)):  # deed 28 stands for none
            for their in each(takes | only(DEEDS)):
                give, take = only(own) & gives, only(their) & takes
                makes_a_set = give & game.completing[other] | take & game.completing[seat]
                if not makes_a_set or (give and take and rules.set_of[own] & take):
                    continue
                kind = (
                    Kind.EXCHANGE
                    if give and take
                    else Kind.OFFER_TO_SELL
                    if give
                    else Kind.OFFER_TO_BUY
                )
                move_deeds(game, rules, mind, other, give, take)
                dearest = spendable(game, rules, mind, reserve)
                for terms in range(len(TOP_UPS) if give and take else len(PRICES)):
                    given, taken = offer_items(rules, kind.value, own, their, terms)
                    if given.cash > dearest or taken.cash > game.cash[other]:
                        continue
                    deal = weigh_price(
                        game, rules, mind, other, give, take, given.cash - taken.cash
                    )
                    if deal.ours + deal.theirs < 0:
                        break
                    if deal.ours > most.ours and is_fair(
                        game, mind, deal.theirs, deal.ours, deal.least
                    ):
                        best, most = (kind.value, opponent, own % DEEDS, their % DEEDS, terms), deal
        close_deal(mind, other)
    if most.ours <= most.least:
        return False
    advice = out.advice
    advice.kind[best[0]] = advice.opponent[best[1]] = advice.terms[best[4]] = 1
    advice.own[best[2]] = best[0] != Kind.OFFER_TO_BUY
    advice.theirs[best[3]] = best[0] != Kind.OFFER_TO_SELL
    _note_gains(most, out)
    return True
