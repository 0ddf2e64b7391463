"""What each action id is called."""

from monopoly_marl.engine.board import Board
from monopoly_marl.env.actions import ACTIONS, ALL_CASH, BIDS, PRICES, TOP_UPS, Kind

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


def action_name(board: Board, action: int) -> str:
    kind, opponent, own, theirs, terms = ACTIONS[action].item()
    given, taken = board.deeds[own], board.deeds[theirs]
    offer = f"offer opponent {opponent + 1}"
    match kind:
        case Kind.EXCHANGE:
            paid = f" + ${taken.price * TOP_UPS[terms] // 100}" if TOP_UPS[terms] > 0 else ""
            asked = f" + ${given.price * -TOP_UPS[terms] // 100}" if TOP_UPS[terms] < 0 else ""
            return f"{offer} {given.name}{paid} for {taken.name}{asked}"
        case Kind.OFFER_TO_SELL:
            return f"{offer} {given.name} for ${given.price * PRICES[terms] // 100}"
        case Kind.OFFER_TO_BUY:
            return f"{offer} ${taken.price * PRICES[terms] // 100} for {taken.name}"
        case Kind.BUILD | Kind.SELL_BUILDING:
            verb = "build" if kind == Kind.BUILD else "sell"
            return f"{verb} {'hotel' if terms else 'house'} on {board.streets[own].name}"
        case Kind.PASS:
            return "conclude" if terms else "skip"
        case Kind.BID:
            return "bid all cash" if BIDS[terms] == ALL_CASH else f"bid {BIDS[terms]}% of the price"
    return _PLAIN.get(kind) or _ON_A_DEED[kind].format(given.name)
