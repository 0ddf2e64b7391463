"""Whether the seat that decides may make a move, and if not, which rule forbids it."""

import numpy as np

from monopoly_marl.engine.auction import bid_refusal
from monopoly_marl.engine.bits import has, only
from monopoly_marl.engine.building import build_refusal, sell_building_refusal
from monopoly_marl.engine.debt import bankruptcy_refusal
from monopoly_marl.engine.deeds import (
    buy_refusal,
    mortgage_refusal,
    redeem_refusal,
    sell_deed_refusal,
)
from monopoly_marl.engine.jail import card_refusal, fine_refusal
from monopoly_marl.engine.jit import kernel
from monopoly_marl.engine.moves import Move, Verb
from monopoly_marl.engine.refusals import Refusal
from monopoly_marl.engine.rules import Rules
from monopoly_marl.engine.state import GameState, Phase, in_visit
from monopoly_marl.engine.trade import offer_refusal

_RAISING = (Verb.SELL_BUILDING, Verb.SELL_DEED, Verb.MORTGAGE)
_VISITING = (Verb.PASS, *_RAISING, Verb.BUILD, Verb.REDEEM, Verb.OFFER)
_VERBS = {
    Phase.PRE_ROLL: (*_VISITING, Verb.PAY_FINE, Verb.USE_CARD),
    Phase.OUT_OF_TURN: _VISITING,
    Phase.POST_ROLL: _VISITING,
    Phase.BUY: (Verb.PASS, *_RAISING, Verb.BUY),
    Phase.BID: (Verb.PASS, Verb.BID),
    Phase.HOUSE_BID: (Verb.PASS, Verb.BID),
    Phase.PLACE_HOUSE: (Verb.BUILD,),
    Phase.ANSWER: (Verb.PASS, Verb.ACCEPT),
    Phase.RECEIVE: (Verb.PASS, Verb.REDEEM),
    Phase.DEBT: (Verb.PASS, *_RAISING, Verb.OFFER),
}
VERBS_TAKEN = np.array([sum(only(verb) for verb in _VERBS.get(phase, ())) for phase in Phase])


@kernel
def verb_refusal(game: GameState, rules: Rules, verb: Verb) -> Refusal:
    if not has(VERBS_TAKEN[game.phase], verb.value):
        return Refusal.WRONG_PHASE
    if verb != Verb.PASS and in_visit(game) and game.visit_moves >= rules.max_visit_moves:
        return Refusal.VISIT_CAP
    return Refusal.NONE


@kernel
def refusal(game: GameState, rules: Rules, move: Move) -> Refusal:
    """Why the actor may not make a move, or `Refusal.NONE`."""
    reason = verb_refusal(game, rules, move.verb)
    if reason != Refusal.NONE:
        return reason
    match move.verb:
        case Verb.PASS:
            return bankruptcy_refusal(game, rules) if game.phase == Phase.DEBT else Refusal.NONE
        case Verb.BUY:
            return buy_refusal(game, rules)
        case Verb.BID:
            return bid_refusal(game, move.amount)
        case Verb.BUILD:
            return build_refusal(game, rules, move.deed)
        case Verb.SELL_BUILDING:
            return sell_building_refusal(game, rules, move.deed)
        case Verb.SELL_DEED:
            return sell_deed_refusal(game, rules, move.deed)
        case Verb.MORTGAGE:
            return mortgage_refusal(game, rules, move.deed)
        case Verb.REDEEM:
            return redeem_refusal(game, rules, move.deed)
        case Verb.PAY_FINE:
            return fine_refusal(game, rules)
        case Verb.USE_CARD:
            return card_refusal(game)
        case Verb.OFFER:
            return offer_refusal(game, rules, move.to, move.give, move.take)
    return Refusal.NONE  # an offer that is asked about can be accepted


@kernel
def is_legal(game: GameState, rules: Rules, move: Move) -> bool:
    return refusal(game, rules, move) == Refusal.NONE
