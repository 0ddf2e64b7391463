"""A game told in plain words."""

from collections.abc import Iterator

from monopoly_marl.engine.agenda import UNSETTLED, proceed
from monopoly_marl.engine.bits import count, each, has
from monopoly_marl.engine.board import Board, Card
from monopoly_marl.engine.moves import Move, Verb
from monopoly_marl.engine.referee import apply_move, apply_outcome
from monopoly_marl.engine.state import BANK, FREE, HOTEL, POT, GameState, Phase
from monopoly_marl.env.text import describe_items
from monopoly_marl.game.transcript import Step, Transcript

_CARDS = {
    "advance": "advance to {to}",
    "nearest_railroad": "advance to the nearest railroad",
    "nearest_utility": "advance to the nearest utility",
    "back": "go back {card.amount} squares",
    "jail": "go to jail",
    "jail_card": "get out of jail free",
    "collect": "collect ${card.amount:,}",
    "pay": "pay ${card.amount:,}",
    "collect_each": "collect ${card.amount:,} from each player",
    "pay_each": "pay each player ${card.amount:,}",
    "repairs": "pay ${card.amount:,} a house and ${card.hotel:,} a hotel",
}
_MOVES = {
    Verb.BUY: "buys {lot} for ${cash:,}",
    Verb.BID: "bids up to ${move.amount:,}",
    Verb.BUILD: "builds on {deed}, which now has {buildings}",
    Verb.SELL_BUILDING: "sells from {deed} for ${cash:,}, leaving {buildings}",
    Verb.SELL_DEED: "sells {deed} to the bank for ${cash:,}",
    Verb.MORTGAGE: "mortgages {deed} for ${cash:,}",
    Verb.REDEEM: "redeems {deed} for ${cash:,}",
    Verb.PAY_FINE: "pays the ${cash:,} fine",
    Verb.USE_CARD: "uses a jail card",
    Verb.OFFER: "offers seat {to} {give} for {take}",
    Verb.ACCEPT: "accepts",
}
_PASSES = {
    Phase.BUY: "declines {lot}",
    Phase.BID: "doesn't bid",
    Phase.HOUSE_BID: "doesn't bid",
    Phase.ANSWER: "rejects the offer",
    Phase.RECEIVE: "leaves {lot} mortgaged",
}


def narrate(transcript: Transcript) -> Iterator[str]:
    """One sentence for each thing that happened."""
    narrator = Narrator(transcript)
    yield narrator.opening
    for step in transcript.steps:
        yield from narrator.tell(step)


class Narrator:
    """Plays a transcript's steps again, on a game of its own, and watches."""

    def __init__(self, transcript: Transcript) -> None:
        assert transcript.start is not None
        self.rules = transcript.rules
        self.games = Transcript.begin(self.rules, transcript.start, transcript.state.seed).games
        self.opening = f"Round {self.games[0].this_round}."

    def tell(self, step: Step) -> list[str]:
        return list(self._tell(step))

    def _tell(self, step: Step) -> Iterator[str]:
        rules, board, games, after = self.rules.record, self.rules.board, self.games, self.games[0]
        before = games.copy()[0]
        if isinstance(step.event, Move):
            apply_move(after, rules, step.event)
        else:
            apply_outcome(after, rules, step.event)
        yield from _tell_step(board, step, before, after)
        yield from _tell_changes(board, before, after, rules.salary)
        if after.phase != Phase.OVER:
            after.phase = UNSETTLED
        while after.phase == UNSETTLED:
            before = games.copy()[0]
            proceed(after, rules)
            if before.debt and not after.debt:
                yield f"{_seat(before.debtor)} pays {_creditor(before)} ${before.debt:,}."
            if after.pot < before.pot:
                yield f"{_seat(after.roller)} takes the pot of ${before.pot:,}."
            yield from _tell_changes(board, before, after, rules.salary)


def _tell_step(board: Board, step: Step, before: GameState, after: GameState) -> Iterator[str]:
    who, event = _seat(step.seat), step.event
    if not isinstance(event, Move):
        if step.phase == Phase.THROW:
            yield f"{who} throws {event[0]} and {event[1]}."
        else:
            yield f"{who} draws a card: {_card(board, board.decks[event[1]][event[0]])}."
        return
    wording = _PASSES.get(Phase(step.phase)) if event.verb == Verb.PASS else _MOVES[event.verb]
    if event.verb == Verb.BUILD and after.bidders:
        wording = "asks for a house on {deed}; houses are scarce, so it is auctioned"
    if wording:
        houses = after.houses[event.deed]
        details = {
            "move": event,
            "deed": board.deeds[event.deed].name,
            "lot": board.deeds[before.deed].name,
            "cash": abs(after.cash[step.seat] - before.cash[step.seat]),
            "buildings": {0: "nothing", 1: "a house", HOTEL: "a hotel"}.get(
                houses, f"{houses} houses"
            ),
            "to": event.to + 1,
            "give": describe_items(board, event.give),
            "take": describe_items(board, event.take),
        }
        yield f"{who} {wording.format(**details)}."
    if before.bidders and not after.bidders:
        yield _auction_result(board, before, after)


def _auction_result(board: Board, before: GameState, after: GameState) -> str:
    lot = board.deeds[before.deed].name if before.phase == Phase.BID else "the house"
    winner = after.owner[before.deed] if before.phase == Phase.BID else after.house_winner
    if winner == BANK:
        return f"Nobody takes {lot}."
    return f"{_seat(winner)} wins {lot} for ${before.cash[winner] - after.cash[winner]:,}."


def _tell_changes(board: Board, before: GameState, after: GameState, salary: int) -> Iterator[str]:
    roller = before.roller
    was_free, is_free = (game.jail_turns[roller] == FREE for game in (before, after))
    if is_free and not was_free and has(after.alive, roller):
        yield f"{_seat(roller)} leaves jail."
    if was_free and not is_free:
        yield f"{_seat(roller)} goes to jail."
    elif after.square[roller] != before.square[roller]:
        paid = f", collecting ${salary:,} from GO" * bool(after.cash[roller] > before.cash[roller])
        yield f"{_seat(roller)} moves to {board.squares[after.square[roller]].name}{paid}."
    for seat in each(before.alive & ~after.alive):
        yield f"{_seat(seat)} owes {_creditor(before)} ${before.debt:,}, and is bankrupt."
    if after.for_auction != before.for_auction and after.bidders:
        yield f"{board.deeds[after.deed].name} is auctioned."
    if after.this_round != before.this_round:
        yield f"Round {after.this_round}."
    if after.phase == Phase.OVER:
        how = "outright" if count(after.alive) == 1 else "on net worth, at the round cap"
        yield f"{_seat(after.rank.tolist().index(1))} wins {how}."


def _card(board: Board, card: Card) -> str:
    to = board.squares[board.find_square(card.to)].name if card.to else ""
    return _CARDS[card.effect].format(card=card, to=to)


def _creditor(game: GameState) -> str:
    return {BANK: "the bank", POT: "the pot"}.get(game.creditor, f"seat {game.creditor + 1}")


def _seat(seat: int) -> str:
    return f"Seat {seat + 1}"
