"""Game records for tests: `after(*moves, players=[...])` is where a record ends."""

from types import SimpleNamespace

import pytest

from monopoly_marl import InputError
from monopoly_marl.game.reader import pass_on
from monopoly_marl.game.records import describe_now, read_record

BROWNS = ["Mediterranean Avenue", "Baltic Avenue"]
LIGHT_BLUES = ["Oriental Avenue", "Vermont Avenue", "Connecticut Avenue"]
PINKS = ["St. Charles Place", "States Avenue", "Virginia Avenue"]
ORANGES = ["St. James Place", "Tennessee Avenue", "New York Avenue"]
REDS = ["Kentucky Avenue", "Indiana Avenue", "Illinois Avenue"]
YELLOWS = ["Atlantic Avenue", "Ventnor Avenue", "Marvin Gardens"]
GREENS = ["Pacific Avenue", "North Carolina Avenue", "Pennsylvania Avenue"]
DARK_BLUES = ["Park Place", "Boardwalk"]
RAILROADS = ["Reading Railroad", "Pennsylvania Railroad", "B. & O. Railroad", "Short Line"]
UTILITIES = ["Electric Company", "Water Works"]


def built(deeds, *houses, **more):
    """A player who holds some deeds with these houses on them; one number does for all."""
    levels = houses * len(deeds) if len(houses) == 1 else houses
    return {"deeds": deeds, "houses": dict(zip(deeds, levels, strict=True)), **more}


def hoarder(houses):
    """A player with no cash who holds that many houses, so that the bank runs short."""
    streets = LIGHT_BLUES + YELLOWS + GREENS
    levels = [houses // 9 + (place < houses % 9) for place in range(9)]
    return built(streets, *levels, cash=0)


def table(*players, seats=4):
    return [*players, *[{}] * (seats - len(players))]


def after(*moves, players=(), seats=4, **keys):
    """`.p1` to `.p10` are the players, `.cash` lists their cash, and `.next` is what is awaited."""
    transcript = read_record({"players": table(*players, seats=seats), "moves": moves, **keys})
    pass_on(transcript)
    position = describe_now(transcript)
    seated = {f"p{n}": SimpleNamespace(**p) for n, p in enumerate(position["players"], start=1)}
    return SimpleNamespace(
        **position,
        **seated,
        cash=[player["cash"] for player in position["players"]],
        next=transcript.waiting_for(),
        state=transcript.state,
    )


def refused(cause, *moves, **keys):
    """The record's last line, and no earlier one, is refused for this cause."""
    line = f"line {len(moves)} of the moves.*" if moves else ""
    with pytest.raises(InputError, match=line + cause):
        after(*moves, **keys)
