"""The value network's loss and its gradient, in compiled code, for a learner on a CPU.

Five features in six are zero, which torch can't make use of. A test holds this to torch's autograd.
"""

import math
from typing import Annotated

import numpy as np

from monopoly_marl.afterstates.features import DENSE
from monopoly_marl.afterstates.geometry import Geometry
from monopoly_marl.afterstates.inputs import LISTED, Inputs
from monopoly_marl.afterstates.intrinsics import (
    LANES,
    STRIP,
    Strip,
    fma,
    load_strip,
    store,
    where_positive,
    zero_strip,
)
from monopoly_marl.afterstates.network import (
    BLOCKS,
    WIDEST,
    Activations,
    CompiledNetwork,
    write_chances,
)
from monopoly_marl.afterstates.positions import SEATS
from monopoly_marl.engine.bits import each
from monopoly_marl.engine.jit import kernel, large_kernel
from monopoly_marl.engine.layout import Array, Record
from monopoly_marl.engine.rules import Rules

_LEAST_CHANCE = 1e-30


class Backward(Record, aligned=True):
    """A network, the gradient of its loss over some positions, and what finding that needs."""

    network: CompiledNetwork
    gradient: CompiledNetwork  # summed over the positions
    # The second layer's weights transposed, in blocks of the first layer's units.
    own_layer: Annotated[Array, np.float32, BLOCKS, WIDEST, LANES]
    table_layer: Annotated[Array, np.float32, BLOCKS, WIDEST, LANES]
    hidden: Activations
    top: Annotated[Array, np.float32, SEATS, WIDEST]  # the gradient at the second layer's sums
    all_top: Annotated[Array, np.float32, WIDEST]  # its sum over the seats
    scores: Annotated[Array, np.float32, SEATS]  # the gradient at the seats' scores


@large_kernel
def add_gradients(
    positions: Array, targets: Array, rules: Rules, board: Geometry, work: Backward
) -> tuple[float, float]:
    """Add to `work.gradient` that of the cross-entropy of N positions against `targets` [N, SEATS].

    It returns the sums of the cross-entropy, and of the absolute errors in the chances.
    """
    network, loss, error = work.network, 0.0, 0.0
    work.hidden.inputs.estates.are_kept = False
    for row in range(len(positions)):
        position, target = positions[row], targets[row]
        write_chances(network, position, rules, board, work.hidden, work.scores)
        total = np.float32(0)
        for seat in each(position.alive):
            total += target[seat]
        for seat in each(position.alive):
            chance = work.scores[seat]
            loss -= target[seat] * math.log(np.float32(chance + _LEAST_CHANCE))
            error += abs(chance - target[seat])
            work.scores[seat] = chance * total - target[seat]
        for block in range(network.top_blocks):
            for lane in range(0, LANES, STRIP):
                _back_through_top_layer(work, position.head, block, lane)
        for block in range(network.seat_blocks):
            for lane in range(0, LANES, STRIP):
                _back_through_seat_layer(work, block, lane)
    return loss, error


@kernel
def _add(row: Array, times: float, lanes: Strip) -> None:
    store(row, fma(times, lanes, load_strip(row)))


@kernel
def _back_through_top_layer(work: Backward, head: int, block: int, lane: int) -> None:
    """Add the gradient of one strip of the second layer and of its head, and fill `work.top`."""
    hidden, gradient, start = work.hidden, work.gradient, block * LANES + lane
    weights, shared = load_strip(work.network.heads[head, block, lane:]), zero_strip()
    for seat in range(SEATS):
        units = load_strip(hidden.top[seat, start:])
        _add(gradient.heads[head, block, lane:], work.scores[seat], units)
        at_sums = where_positive(units, fma(work.scores[seat], weights, zero_strip()))
        store(work.top[seat, start:], at_sums)
        shared = shared + at_sums
    store(work.all_top[start:], shared)
    _add(gradient.bias[block, lane:], 1.0, shared)
    a, b = load_strip(work.top[0, start:]), load_strip(work.top[1, start:])
    c, d = load_strip(work.top[2, start:]), load_strip(work.top[3, start:])
    for at in range(work.network.seat_blocks * LANES):
        _add_for_seats(gradient.own_layer[block, at, lane:], hidden.seats[:, at], a, b, c, d)
        _add(gradient.table_layer[block, at, lane:], hidden.table[at], shared)


@kernel
def _add_for_seats(row: Array, times: Array, a: Strip, b: Strip, c: Strip, d: Strip) -> None:
    """Add to a row the four seats' vectors, each times its seat's number in `times`."""
    total = fma(times[1], b, fma(times[0], a, load_strip(row)))
    store(row, fma(times[3], d, fma(times[2], c, total)))


@kernel
def _back_through_seat_layer(work: Backward, block: int, lane: int) -> None:
    """Take `work.top` back to one strip of the first layer, and add that strip's gradient."""
    top, seats, start = work.top, work.hidden.seats, block * LANES + lane
    a = b = c = d = shared = zero_strip()
    for at in range(work.network.top_blocks * LANES):
        row = load_strip(work.own_layer[block, at, lane:])
        a, b = fma(top[0, at], row, a), fma(top[1, at], row, b)
        c, d = fma(top[2, at], row, c), fma(top[3, at], row, d)
        shared = fma(work.all_top[at], load_strip(work.table_layer[block, at, lane:]), shared)
    a = where_positive(load_strip(seats[0, start:]), a + shared)
    b = where_positive(load_strip(seats[1, start:]), b + shared)
    c = where_positive(load_strip(seats[2, start:]), c + shared)
    d = where_positive(load_strip(seats[3, start:]), d + shared)
    rows, inputs = work.gradient.seat_layer[block, :, lane:], work.hidden.inputs
    for at in range(DENSE):
        _add_for_seats(rows[at], inputs.dense[at], a, b, c, d)
    for seat, lanes in enumerate((a, b, c, d)):
        _add_for_listed(rows, inputs, seat, lanes)


@kernel
def _add_for_listed(rows: Array, inputs: Inputs, seat: int, lanes: Strip) -> None:
    """Add a vector to the row of each feature in a seat's lists, times that feature."""
    estate = inputs.estates.seats[seat]
    for at in range(LISTED):
        _add(rows[inputs.index[at, seat]], inputs.value[at, seat], lanes)
    for at in range(estate.length):
        _add(rows[estate.index[at]], estate.value[at], lanes)
