"""Computing `SeatFeatures` in compiled code. A vector has a lane for each deed, in dollars.

The dense features are first written raw, as plain sums of dollars and counts. They are then scaled
all at once, by the table in `features`.
"""

import math
from typing import Annotated

import numpy as np

from monopoly_marl.afterstates.estates import Estate, Estates, update_estates
from monopoly_marl.afterstates.features import AT, DENSE, FEATURES, FEW_HOUSES, KNOTS, SCALING
from monopoly_marl.afterstates.geometry import THROWS_AHEAD, Geometry
from monopoly_marl.afterstates.intrinsics import (
    FOLDED,
    LANES,
    Lanes,
    fma,
    keep,
    load,
    positive,
    relu,
    root,
    spread,
    store,
    store_folded,
    store_row_sums,
    sum_of,
    where_positive,
)
from monopoly_marl.afterstates.positions import SEATS, Position
from monopoly_marl.engine.bits import count, each, has, only
from monopoly_marl.engine.board import DEEDS
from monopoly_marl.engine.jit import kernel, large_kernel
from monopoly_marl.engine.layout import Array, Record
from monopoly_marl.engine.rules import Rules
from monopoly_marl.engine.state import HOTEL

LISTED = 7  # a seat's features of cash and liquid (two each), its square, its turn, and houses
_RISKS = AT.root_rivals_rents - AT.rent_due  # the features that are means over throws
_INNER_KNOTS = np.pad(KNOTS[1:-1], (0, LANES + 2 - len(KNOTS)), constant_values=np.inf).astype("f4")
_KNOTS, _KNOT_SLOPES = KNOTS.astype("f4"), (0.5 / np.diff(KNOTS)).astype("f4")
_ZERO, _HALF = np.float32(0), np.float32(0.5)
# The columns of `SCALING`, with a lane for each feature and seat.
_PER_UNIT, _PLAIN, _IS_ROOT, _OFFSET = SCALING.T.repeat(SEATS, 1).reshape(4, -1, LANES)
_EVERY_SEAT = sum(1 << lane for lane in range(0, LANES, SEATS))


class Inputs(Record, aligned=True):
    """The features of a position that may not be zero, but for those in `estates`' lists."""

    dense: Annotated[Array, np.float32, DENSE, SEATS]
    terms: Annotated[Array, np.float32, _RISKS, SEATS, FOLDED]  # of the risks, yet to be summed
    built_rent: Annotated[Array, np.float32, SEATS, LANES]
    estates: Estates
    value: Annotated[Array, np.float32, LISTED, SEATS]
    index: Annotated[Array, np.uint32, LISTED, SEATS]
    liquid: Annotated[Array, np.float32, SEATS]
    means: Annotated[Array, np.float32, SEATS]


@large_kernel
def write_inputs(position: Position, rules: Rules, board: Geometry, inputs: Inputs) -> None:
    """Write each seat's features to `inputs`. They are all zero for a seat that is out."""
    update_estates(position, rules, board, inputs.estates)
    rent = built_rent = spread(0)
    for seat in range(SEATS):
        _write_wealth(position, board, seat, inputs)
        _write_table(position, seat, inputs)
        rent = rent + load(inputs.estates.seats[seat].rent)
        built_rent = built_rent + load(inputs.built_rent[seat])
    _write_risks(position, board, rent, inputs)
    for throw in range(THROWS_AHEAD):
        _write_built_risks(position, board, built_rent, throw, inputs)
    for at in range(0, _RISKS, FOLDED // SEATS):
        store_row_sums(inputs.dense[AT.rent_due + at], inputs.terms[at])
    _scale_dense(position, board, inputs)


@kernel
def _write_wealth(position: Position, board: Geometry, seat: int, inputs: Inputs) -> None:
    """Write a seat's features of money and rents, and its built rents."""
    estate, dense, cash = inputs.estates.seats[seat], inputs.dense, np.float32(position.cash[seat])
    liquid, means = cash + estate.loose, cash + estate.raisable
    inputs.liquid[seat], inputs.means[seat] = max(_ZERO, liquid), max(_ZERO, means)
    built_rent = _built_rent(estate, board, liquid)
    store(inputs.built_rent[seat], built_rent)
    dense[AT.overdraft, seat], dense[AT.root_means, seat] = min(_ZERO, cash), means
    dense[AT.root_worth, seat] = math.sqrt(max(_ZERO, cash + estate.equity) * board.per_dollar)
    dense[AT.rents, seat] = dense[AT.root_rents, seat] = estate.rents
    dense[AT.built_rents, seat] = dense[AT.root_built_rents, seat] = sum_of(built_rent)
    dense[AT.top_rent, seat] = estate.top_rent
    weight = np.float32(has(position.alive, seat))
    _list_money(inputs, 0, seat, AT.cash, cash * board.per_dollar, weight)
    _list_money(inputs, 2, seat, AT.liquid, liquid * board.per_dollar, weight)


@kernel
def _built_rent(estate: Estate, board: Geometry, liquid: np.float32) -> Lanes:
    """Return an estate's rents, with each whole set redeemed and built as far as `liquid` goes."""
    rent = load(estate.rent)
    for number in range(estate.whole_count):
        whole = estate.whole_sets[number]
        level = whole.level + max(_ZERO, liquid - whole.owing) * whole.level_per_dollar
        level = min(np.float32(HOTEL), level)
        below = np.uint64(min(int(level), HOTEL - 1))
        low, high = load(board.rent[below]), load(board.rent[below + np.uint64(1)])
        built = fma(level - np.float32(below), high - low, low)  # type: ignore[arg-type]
        rent = rent + keep(whole.streets, relu(built - rent))
    return rent


@kernel
def _list_money(
    inputs: Inputs, at: int, seat: int, start: int, units: np.float32, weight: np.float32
) -> None:
    """List an amount in units as two features: a half, shared between the `KNOTS` around it."""
    knot = np.uint64(count(positive(spread(float(units)) - load(_INNER_KNOTS))))
    share = max(_ZERO, min(_HALF, (units - _KNOTS[knot]) * _KNOT_SLOPES[knot]))
    inputs.index[at, seat], inputs.value[at, seat] = start + int(knot), weight * (_HALF - share)
    inputs.index[at + 1, seat], inputs.value[at + 1, seat] = start + int(knot) + 1, weight * share


@kernel
def _write_table(position: Position, seat: int, inputs: Inputs) -> None:
    """Write a seat's features of swaps, jail, turn order and the bank."""
    dense, estate, deeds = inputs.dense, inputs.estates.seats[seat], position.deeds
    dense[AT.constant, seat] = 1
    dense[AT.swap_partners, seat] = estate.swap_partners
    dense[AT.shared_sets, seat] = estate.shared_sets
    dense[AT.in_jail, seat] = has(position.jailed, seat)
    dense[AT.has_card, seat] = has(position.has_card, seat)
    dense[AT.unsold, seat] = DEEDS - count(deeds[0] | deeds[1] | deeds[2] | deeds[3])

    players, is_in = count(position.alive), has(position.alive, seat)
    wait = count(position.alive & only(seat) - 1)
    wait -= count(position.alive & only(position.next_roller) - 1)
    turn = ((players - 1) * SEATS + wait + players * (wait < 0)) * is_in
    inputs.index[4, seat], inputs.value[4, seat] = AT.square + position.square[seat], is_in * _HALF
    inputs.index[5, seat], inputs.value[5, seat] = AT.turn + turn, is_in
    shortage = max(0, FEW_HOUSES - position.bank_houses) * is_in * (1 / FEW_HOUSES)
    inputs.index[6, seat], inputs.value[6, seat] = AT.house_shortage, shortage


@kernel
def _landing(position: Position, board: Geometry, seat: int, throw: int) -> Lanes:
    """Return a seat's chance of landing on each deed in a throw; zero if the seat is out."""
    jailed, square = np.uint64(has(position.jailed, seat)), np.uint64(position.square[seat])
    return keep(0 - has(position.alive, seat), load(board.landing[jailed, square, throw]))


@kernel
def _put_terms(inputs: Inputs, feature: int, seat: int, terms: Lanes) -> None:
    """Keep the terms, by deed, whose sum is one of the risks. They are summed many at a time."""
    store_folded(inputs.terms[feature - AT.rent_due, seat], terms)


@kernel
def _write_risks(position: Position, board: Geometry, rent: Lanes, inputs: Inputs) -> None:
    """Write what each seat may pay and earn at today's rents."""
    all_due = all_short = due_now = spread(0)
    for seat in range(SEATS):
        owed = rent - load(inputs.estates.seats[seat].rent)
        beyond = relu(owed - spread(inputs.liquid[seat]))
        chance = _landing(position, board, seat, 0)
        due, short = chance * owed, chance * beyond
        all_due, all_short = all_due + due, all_short + short
        due_now = due_now + keep(0 - (seat == position.next_roller), due)
        _put_terms(inputs, AT.rent_due, seat, due)
        _put_terms(inputs, AT.shortfall, seat, short)
        _put_terms(inputs, AT.ruin, seat, where_positive(owed - spread(inputs.means[seat]), chance))
        inputs.dense[AT.root_rivals_rents, seat] = sum_of(owed)
        inputs.dense[AT.root_exposure, seat] = sum_of(beyond)
    for seat in range(SEATS):
        _put_terms(inputs, AT.income, seat, keep(position.deeds[seat], all_due))
        _put_terms(inputs, AT.shortfall_caused, seat, keep(position.deeds[seat], all_short))
        _put_terms(inputs, AT.income_now, seat, keep(position.deeds[seat], due_now))


@kernel
def _write_built_risks(
    position: Position, board: Geometry, rent: Lanes, throw: int, inputs: Inputs
) -> None:
    """Write what each seat may pay and earn at built rents, in one of the next throws."""
    all_due = all_short = spread(0)
    for seat in range(SEATS):
        owed, chance = rent - load(inputs.built_rent[seat]), _landing(position, board, seat, throw)
        due, short = chance * owed, chance * relu(owed - spread(inputs.liquid[seat]))
        all_due, all_short = all_due + due, all_short + short
        _put_terms(inputs, AT.built_due + throw, seat, due)
        if throw < THROWS_AHEAD - 1:
            _put_terms(inputs, AT.built_shortfall + throw, seat, short)
    for seat in range(SEATS):
        deeds = position.deeds[seat]
        _put_terms(inputs, AT.built_income + throw, seat, keep(deeds, all_due))
        if throw < THROWS_AHEAD - 1:
            _put_terms(inputs, AT.built_shortfall_caused + throw, seat, keep(deeds, all_short))


@kernel
def _scale_dense(position: Position, board: Geometry, inputs: Inputs) -> None:
    """Scale the raw dense features by `SCALING`, and zero those of seats that are out."""
    for part in range(DENSE * SEATS // LANES):
        row, is_root = inputs.dense[part * LANES // SEATS], positive(load(_IS_ROOT[part]))
        scaled = load(row) * fma(board.per_dollar, load(_PER_UNIT[part]), load(_PLAIN[part]))
        scaled = keep(~is_root, scaled) + root(keep(is_root, relu(scaled))) + load(_OFFSET[part])
        store(row, keep(int(position.alive) * _EVERY_SEAT, scaled))


@large_kernel
def _write_dense(
    positions: Array, rules: Rules, board: Geometry, inputs: Inputs, out: Array
) -> None:
    """Write the features of N positions into `out`, a zeroed [N, SEATS, FEATURES]."""
    for row in range(len(positions)):
        write_inputs(positions[row], rules, board, inputs)
        for seat in each(positions[row].alive):
            estate = inputs.estates.seats[seat]
            for at in range(DENSE):
                out[row, seat, at] = inputs.dense[at, seat]
            for at in range(LISTED):
                out[row, seat, inputs.index[at, seat]] = inputs.value[at, seat]
            for at in range(estate.length):
                out[row, seat, estate.index[at]] += estate.value[at]


def dense_features(positions: Array, rules: Rules, geometry: Geometry) -> Array:
    """Return the network's inputs float32[N, SEATS, FEATURES]; zero for a seat that is out."""
    out = np.zeros((len(positions), SEATS, FEATURES), np.float32)
    _write_dense(positions, rules, geometry, Inputs.array(1)[0], out)
    return out
