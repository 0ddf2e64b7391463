"""Sampling from scores under packed masks, at a cost that follows the legal moves, not all ids."""

import math

from monopoly_marl.engine.bits import each, only
from monopoly_marl.engine.jit import kernel
from monopoly_marl.engine.layout import Array


@kernel
def _list_members(words: Array, out: Array) -> int:
    found = 0
    for word in range(len(words)):
        for bit in each(words[word]):
            out[found] = 64 * word + bit
            found += 1
    return found


@kernel
def _draw(scores: Array, among: Array, uniform: float) -> tuple[int, float]:
    """One of `among` with probability softmax(scores[among]), and the log of that probability."""
    top = -math.inf
    for option in among:
        top = max(top, scores[option])
    total = 0.0
    for option in among:
        total += math.exp(scores[option] - top)
    left = uniform * total
    for option in among:
        left -= math.exp(scores[option] - top)
        if left < 0:
            break
    return option, scores[option] - top - math.log(total)


@kernel
def sample_flat(
    scores: Array, legal: Array, uniforms: Array, ids: Array, actions: Array, logp: Array
) -> None:
    """`ids` is scratch space, as long as the action set."""
    for row in range(len(scores)):
        found = _list_members(legal[row], ids)
        actions[row], logp[row] = _draw(scores[row], ids[:found], uniforms[row, 0])


@kernel
def sample_factored(
    scores: Array,
    legal: Array,
    uniforms: Array,
    starts: Array,
    choices: Array,
    scratch: Array,
    actions: Array,
    logp: Array,
    options: Array,
) -> None:
    """At each level, draw among the choices that lead to a legal id; `options` keeps those sets."""
    ids, among = scratch[0], scratch[1]
    for row in range(len(scores)):
        found = _list_members(legal[row], ids)
        for level in range(options.shape[1]):
            open_choices = 0
            for action in ids[:found]:
                open_choices |= only(choices[action, level])
            options[row, level] = open_choices
            width = _list_members(options[row, level : level + 1], among)
            group = scores[row, starts[ids[0], level] :]
            choice, log_chance = _draw(group, among[:width], uniforms[row, level])
            logp[row] += log_chance
            kept = 0
            for action in ids[:found]:
                ids[kept] = action
                kept += choices[action, level] == choice
            found = kept
        actions[row] = ids[0]
