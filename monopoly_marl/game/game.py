"""`Game`: one game of Monopoly, played in words."""

import secrets
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from monopoly_marl.config.options import Choice
from monopoly_marl.engine.bits import each
from monopoly_marl.engine.board import Board, Square
from monopoly_marl.engine.deeds import net_worth
from monopoly_marl.engine.layout import Array
from monopoly_marl.engine.referee import redraw
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.engine.state import MAX_SEATS, Phase
from monopoly_marl.engine.trade import held_offer
from monopoly_marl.env.actions import SEATS
from monopoly_marl.env.interface import observe
from monopoly_marl.env.text import render_text
from monopoly_marl.errors import InputError, check_seed
from monopoly_marl.files import user_path
from monopoly_marl.game.menu import list_moves
from monopoly_marl.game.position import Position, describe_player
from monopoly_marl.game.records import (
    Source,
    describe_now,
    describe_record,
    read_record,
    write_record,
)
from monopoly_marl.game.transcript import Transcript

_ABOUT_A_DEED = (Phase.BUY, Phase.BID, Phase.HOUSE_BID, Phase.RECEIVE)


class Player(NamedTuple):
    cash: int
    square: int
    jail_turns: int | None  # failed throws so far; None when free
    deeds: list[str]
    houses: dict[str, int]  # 5 is a hotel
    mortgaged: list[str]
    jail_cards: int
    bankrupt: bool
    net_worth: int
    rank: int | None  # 1 for the winner; None while still playing


class Goods(NamedTuple):
    deeds: list[str]
    cash: int
    jail_cards: int


class Offer(NamedTuple):
    """As the seat that must answer it sees it."""

    sender: int
    get: Goods
    give: Goods


class Game:
    """A game that waits for a decision by `seat`, or is over. It throws and draws by itself.

    Seats are counted from 1, and a move is a record's line without the seat:

        game = Game(seed=1)
        while not game.over:
            game.play(game.legal_moves()[0])
    """

    def __init__(
        self, rules: Choice = "official", seats: int | None = None, seed: int | None = None
    ) -> None:
        if seats is not None and seats not in range(2, MAX_SEATS + 1):
            raise InputError(f"a table seats 2 to {MAX_SEATS} players, not {seats!r}")
        start = Position(players=None if seats is None else (None,) * seats)
        self._transcript = Transcript.begin(Ruleset.load(rules), start, _seed(seed))

    @classmethod
    def load(cls, record: Source) -> Self:
        """From a game record: a file, or a mapping such as `position()` or `record()` gives."""
        return cls._of(read_record(record))

    @classmethod
    def _of(cls, transcript: Transcript) -> Self:
        game = cls.__new__(cls)
        game._transcript = transcript
        transcript.settle_all()
        return game

    @property
    def board(self) -> Board:
        return self._transcript.rules.board

    @property
    def phase(self) -> str:
        """pre_roll, out_of_turn, post_roll, buy, bid, house_bid, place_house, answer, receive,
        debt or over."""
        return Phase(self._transcript.state.phase).name.lower()

    @property
    def over(self) -> bool:
        return self.phase == "over"

    @property
    def seat(self) -> int | None:
        """Who decides now."""
        return None if self.over else int(self._transcript.state.actor) + 1

    @property
    def round(self) -> int:
        return int(self._transcript.state.this_round)

    @property
    def players(self) -> dict[int, Player]:
        return {seat: self.player(seat) for seat in range(1, self._transcript.state.seats + 1)}

    @property
    def winner(self) -> int | None:
        return next((seat for seat, player in self.players.items() if player.rank == 1), None)

    @property
    def capped(self) -> bool:
        """Whether the game ended at the round cap, rather than outright."""
        return bool(self._transcript.state.capped)

    @property
    def deed(self) -> Square | None:
        """The deed to buy, bid for or redeem, or the street that a scarce house was asked for."""
        state = self._transcript.state
        return self.board.deeds[state.deed] if state.phase in _ABOUT_A_DEED else None

    @property
    def debt(self) -> int:
        """What `seat` must raise in the debt phase; otherwise 0."""
        return int(self._transcript.state.debt) if self.phase == "debt" else 0

    @property
    def offer(self) -> Offer | None:
        """The offer that `seat` must answer."""
        if self.phase != "answer":
            return None
        sender, *sides = held_offer(self._transcript.state, self._transcript.state.actor)
        get, give = (
            Goods([self.board.deeds[deed].name for deed in each(side.deeds)], side.cash, side.cards)
            for side in sides
        )
        return Offer(sender + 1, get, give)

    def player(self, seat: int | None = None) -> Player:
        """A seat's belongings; by default, those of the seat that decides."""
        state, index = self._transcript.state, self._index(seat)
        worth = net_worth(state, self._transcript.rules.record, index)
        described = describe_player(state, self.board, index)
        return Player(**described, net_worth=worth, rank=int(state.rank[index]) or None)

    def legal_moves(self) -> list[str]:
        """Every legal move, but for bids and offers, of which it lists those with action ids.

        `play` takes any other legal bid or offer too.
        """
        return list_moves(self._transcript.state, self._transcript.rules)

    def is_legal(self, move: str) -> bool:
        try:
            self._transcript.read_move(move)
        except InputError:
            return False
        return True

    def play(self, move: str) -> None:
        """Make a move for `seat`. An illegal one raises `IllegalMoveError`, and changes nothing."""
        self._transcript.make(self._transcript.read_move(move))
        self._transcript.settle_all()

    def observe(self, seat: int | None = None, observation: str = "full") -> Array:
        """What `monopoly_v0` would show a seat; by default, the one that decides."""
        transcript = self._transcript
        if transcript.state.seats > SEATS:
            raise InputError(f"observations are for tables of up to {SEATS} seats")
        rows, seats = np.zeros(1, np.int64), np.array([self._index(seat)])
        return observe(observation, transcript.games, transcript.rules, rows, seats)[0]

    def clone(self) -> Self:
        """An independent copy, with the same dice and cards to come."""
        return self._of(self._transcript.copy())

    def redrawn(self, seed: int | None = None) -> Self:
        """A copy in which all that players can't see is drawn afresh: dice, decks, sealed bids."""
        transcript = Transcript(self._transcript.rules, self._transcript.games.copy(), None)
        redraw(transcript.state, transcript.rules.record, _seed(seed))
        return self._of(transcript)

    def position(self) -> dict[str, Any]:
        """A record with no moves. Loading it starts the current turn again from here."""
        return describe_now(self._transcript)

    def record(self) -> dict[str, Any]:
        return describe_record(self._transcript)

    def save(self, path: str | Path) -> None:
        write_record(self._transcript, user_path(path))

    def __copy__(self) -> Self:
        return self.clone()

    def __str__(self) -> str:
        return render_text(self._transcript.state, self.board)

    def _index(self, seat: int | None) -> int:
        seats = self._transcript.state.seats
        if seat is not None and seat not in range(1, seats + 1):
            raise InputError(f"seats are numbered from 1 to {seats}, not {seat!r}")
        return int(self._transcript.state.actor if seat is None else seat - 1)


def _seed(seed: int | None) -> int:
    return secrets.randbits(63) if seed is None else check_seed(seed)
