"""What each action id is called."""

from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.env.actions import ACTIONS, ALL_CASH, BIDS, Kind, offer_items
from monopoly_marl.env.text import describe_items
from monopoly_marl.errors import InputError

_PLAIN = {
    Kind.USE_CARD: "use jail card",
    Kind.PAY_FINE: "pay fine",
    Kind.ACCEPT: "accept",
    Kind.BUY: "buy",
}
_ON_A_DEED = {
    Kind.MORTGAGE: "mortgage {}",
    Kind.REDEEM: "redeem {}",
    Kind.SELL_DEED: "sell {} to the bank",
}


def offer_terms(rules: Ruleset, action: int) -> str:
    """An offer's "ITEMS for ITEMS"."""
    kind, _, own, theirs, terms = ACTIONS[action].item()
    give, take = offer_items(rules.record, kind, own, theirs, terms)
    return f"{describe_items(rules.board, give)} for {describe_items(rules.board, take)}"


def action_name(rules: Ruleset, action: int) -> str:
    if not 0 <= action < len(ACTIONS):
        raise InputError(f"action ids run from 0 to {len(ACTIONS) - 1}, not {action}")
    kind, opponent, own, _, terms = ACTIONS[action].item()
    match kind:
        case Kind.EXCHANGE | Kind.OFFER_TO_SELL | Kind.OFFER_TO_BUY:
            return f"offer opponent {opponent + 1} {offer_terms(rules, action)}"
        case Kind.BUILD | Kind.SELL_BUILDING:
            verb = "build" if kind == Kind.BUILD else "sell"
            return f"{verb} {'hotel' if terms else 'house'} on {rules.board.streets[own].name}"
        case Kind.PASS:
            return "conclude" if terms else "skip"
        case Kind.BID:
            return "bid all cash" if BIDS[terms] == ALL_CASH else f"bid {BIDS[terms]}% of the price"
    return _PLAIN.get(kind) or _ON_A_DEED[kind].format(rules.board.deeds[own].name)
