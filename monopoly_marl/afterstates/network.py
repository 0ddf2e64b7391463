"""The value network, the actor and the answer model, in compiled code on vector instructions.

`models.networks.afterstate` has all three as torch modules, which is where they learn. Weights
are stored in blocks of `LANES` units, and a layer's last block is padded with zeros.
"""

import math
from typing import Annotated

import numpy as np

from monopoly_marl.afterstates.features import DENSE, FEATURES
from monopoly_marl.afterstates.geometry import Geometry
from monopoly_marl.afterstates.inputs import LISTED, Inputs, write_inputs
from monopoly_marl.afterstates.intrinsics import (
    LANES,
    STRIP,
    Lanes,
    fma,
    load,
    load_strip,
    relu,
    spread,
    store,
    sum_of,
    zero_strip,
)
from monopoly_marl.afterstates.positions import SEATS, Head, Position
from monopoly_marl.engine.bits import each, has
from monopoly_marl.engine.jit import kernel, large_kernel
from monopoly_marl.engine.layout import Array, Record
from monopoly_marl.engine.rules import Rules

BLOCKS = 8  # the most in a layer
WIDEST = BLOCKS * LANES
DEAL_FEATURES, PRICE_FEATURES = 40, 16
ACTOR_FEATURES = DEAL_FEATURES + PRICE_FEATURES + 4
DEAL_BLOCKS = 2  # in the answer model's first layer
DEAL_WIDTH = DEAL_BLOCKS * LANES


class CompiledNetwork(Record, aligned=True):
    seat_layer: Annotated[Array, np.float32, BLOCKS, FEATURES, LANES]
    own_layer: Annotated[Array, np.float32, BLOCKS, WIDEST, LANES]
    table_layer: Annotated[Array, np.float32, BLOCKS, WIDEST, LANES]
    bias: Annotated[Array, np.float32, BLOCKS, LANES]
    heads: Annotated[Array, np.float32, len(Head), BLOCKS, LANES]
    actor_layer: Annotated[Array, np.float32, ACTOR_FEATURES, LANES]
    actor_head: Annotated[Array, np.float32, LANES]
    deal_layer: Annotated[Array, np.float32, DEAL_BLOCKS, DEAL_FEATURES, LANES]
    digest_layer: Annotated[Array, np.float32, DEAL_WIDTH, LANES]
    price_layer: Annotated[Array, np.float32, PRICE_FEATURES, LANES]
    answer_head: Annotated[Array, np.float32, LANES]
    seat_blocks: int  # 0: the value network isn't here, and torch scores its positions
    top_blocks: int


class Activations(Record, aligned=True):
    estates: Annotated[Array, np.float32, SEATS, WIDEST]  # what each adds to the first layer's sums
    seats: Annotated[Array, np.float32, SEATS, WIDEST]
    table: Annotated[Array, np.float32, WIDEST]  # the sum over seats
    top: Annotated[Array, np.float32, SEATS, WIDEST]
    inputs: Inputs


def write_blocks(blocks: Array, weights: Array) -> int:
    """Copy weights [inputs, units] into blocks [BLOCKS, inputs, LANES]; return how many fill."""
    starts = range(0, weights.shape[1], LANES)
    for block, start in zip(blocks, starts, strict=False):
        part = weights[:, start : start + LANES]
        block[: len(part), : part.shape[1]] = part
    return len(starts)


def read_blocks(blocks: Array, inputs: int, units: int) -> Array:
    """Return a copy of the weights [inputs, units] that `write_blocks` would put in `blocks`."""
    return np.hstack(list(blocks[: -(-units // LANES), :inputs]))[:, :units]


@large_kernel
def write_chances(
    network: CompiledNetwork,
    position: Position,
    rules: Rules,
    board: Geometry,
    hidden: Activations,
    out: Array,
) -> None:
    """Write each seat's chance of winning to `out`.

    It reuses what `hidden` holds of the last position's estates. So for other rules or weights,
    first clear `hidden.inputs.estates.are_kept`. The result is the same to the bit either way.
    """
    write_inputs(position, rules, board, hidden.inputs)
    for seat in each(hidden.inputs.estates.changed):
        for block in range(network.seat_blocks):
            _run_estate(network.seat_layer[block], hidden, seat, block * LANES)
    for block in range(network.seat_blocks):
        for lane in range(0, LANES, STRIP):
            _run_seat_layer(network.seat_layer[block, :, lane:], hidden, block * LANES + lane)
    for seat in range(SEATS):
        out[seat] = 0
    for block in range(network.top_blocks):
        for lane in range(0, LANES, STRIP):
            _run_top_layer(network, block, lane, hidden)
        head = load(network.heads[position.head, block])
        for seat in range(SEATS):
            out[seat] += sum_of(load(hidden.top[seat, block * LANES :]) * head)
    _softmax(out, position.alive)


@kernel
def _run_estate(rows: Array, hidden: Activations, seat: int, start: int) -> None:
    """Add up what a seat's estate gives to one block of the first layer."""
    estate, total = hidden.inputs.estates.seats[seat], spread(0)
    for at in range(estate.length):
        total = fma(estate.value[at], load(rows[estate.index[at]]), total)
    store(hidden.estates[seat, start:], total)


@kernel
def _run_seat_layer(rows: Array, hidden: Activations, start: int) -> None:
    """Run one strip of the first layer. Here and below, the four seats share each row's load."""
    dense, value, index = hidden.inputs.dense, hidden.inputs.value, hidden.inputs.index
    a, b = load_strip(hidden.estates[0, start:]), load_strip(hidden.estates[1, start:])
    c, d = load_strip(hidden.estates[2, start:]), load_strip(hidden.estates[3, start:])
    for at in range(LISTED):
        a = fma(value[at, 0], load_strip(rows[index[at, 0]]), a)
        b = fma(value[at, 1], load_strip(rows[index[at, 1]]), b)
        c = fma(value[at, 2], load_strip(rows[index[at, 2]]), c)
        d = fma(value[at, 3], load_strip(rows[index[at, 3]]), d)
    for at in range(DENSE):
        row = load_strip(rows[at])
        a, b = fma(dense[at, 0], row, a), fma(dense[at, 1], row, b)
        c, d = fma(dense[at, 2], row, c), fma(dense[at, 3], row, d)
    a, b, c, d = relu(a), relu(b), relu(c), relu(d)
    store(hidden.seats[0, start:], a)
    store(hidden.seats[1, start:], b)
    store(hidden.seats[2, start:], c)
    store(hidden.seats[3, start:], d)
    store(hidden.table[start:], a + b + c + d)


@kernel
def _run_top_layer(network: CompiledNetwork, block: int, lane: int, hidden: Activations) -> None:
    """Run the strip of the second layer that starts at a lane of a block."""
    own_rows, table_rows = network.own_layer[block, :, lane:], network.table_layer[block, :, lane:]
    seats, shared = hidden.seats, load_strip(network.bias[block, lane:])
    a = b = c = d = zero_strip()
    for at in range(network.seat_blocks * LANES):
        row = load_strip(own_rows[at])
        a, b = fma(seats[0, at], row, a), fma(seats[1, at], row, b)
        c, d = fma(seats[2, at], row, c), fma(seats[3, at], row, d)
        shared = fma(hidden.table[at], load_strip(table_rows[at]), shared)
    for seat, own in enumerate((a, b, c, d)):
        store(hidden.top[seat, block * LANES + lane :], relu(own + shared))


@kernel
def actor_logit(network: CompiledNetwork, features: Array) -> float:
    """Run PPO's actor on one candidate's features, and return what it adds to the logit."""
    units = relu(_product(features, ACTOR_FEATURES, network.actor_layer))
    return sum_of(units * load(network.actor_head))


@kernel
def digest_deal(network: CompiledNetwork, features: Array, digest: Array) -> None:
    """Run the answer model on `DealFeatures`, into the first `LANES` of `digest`."""
    for block in range(DEAL_BLOCKS):
        units = relu(_product(features, DEAL_FEATURES, network.deal_layer[block]))
        store(digest[block * LANES :], units)
    store(digest, _product(digest, DEAL_WIDTH, network.digest_layer))


@kernel
def acceptance_logit(network: CompiledNetwork, digest: Array, features: Array) -> float:
    """Return the log odds that an offer is accepted, from its deal's digest and `PriceFeatures`."""
    units = relu(_product(features, PRICE_FEATURES, network.price_layer) + load(digest))
    return sum_of(units * load(network.answer_head))


@kernel
def _product(values: Array, length: int, rows: Array) -> Lanes:
    """Return values[:length] @ rows as lanes, for an even length. Two sums run in parallel."""
    even = odd = spread(0)
    for pair in range(length >> 1):
        at = 2 * pair
        even = fma(values[at], load(rows[at]), even)
        odd = fma(values[at + 1], load(rows[at + 1]), odd)
    return even + odd


@kernel
def _softmax(scores: Array, alive: int) -> None:
    """Turn scores into probabilities in place, over the seats in `alive`; the others get 0."""
    top, total = np.float32(-np.inf), np.float32(0)
    for seat in each(alive):
        top = max(top, scores[seat])
    for seat in range(SEATS):
        scores[seat] = math.exp(scores[seat] - top) if has(alive, seat) else 0
        total += scores[seat]
    for seat in range(SEATS):
        scores[seat] /= total
