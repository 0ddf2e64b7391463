"""Positions scored per CPU-second by the kernel, beside torch's best and the core's arithmetic.

    python benchmarks/scoring_speed.py [--policy champion_v2]

The positions are those that the policy's own decisions score, in the order that they do. Speeds are
for a network of the default size, and each is the best of several turns.
"""

import argparse
import copy
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import low_precision
import numpy as np
import torch

from monopoly_marl import load_policy
from monopoly_marl.afterstates.critic import Critic
from monopoly_marl.afterstates.features import DENSE, FEATURES
from monopoly_marl.afterstates.geometry import geometry_of
from monopoly_marl.afterstates.inputs import LISTED, dense_features
from monopoly_marl.afterstates.intrinsics import STRIP, fma, load_strip, store
from monopoly_marl.afterstates.network import CompiledNetwork
from monopoly_marl.afterstates.positions import SEATS, Head, Position
from monopoly_marl.engine.jit import large_kernel
from monopoly_marl.engine.layout import Array, as_bytes
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.env.batched import BatchedEnv
from monopoly_marl.models.networks.afterstate import ValueNetwork
from monopoly_marl.models.policies.afterstate.compiled import write_value_network
from monopoly_marl.models.policies.afterstate.scores import position_logits, seat_logits

RULES = Ruleset.load("official")
WIDTH, TOP, POSITIONS, TURNS = 64, 32, 16_384, 7
BATCHES = (64, 256, 1024, 4096)


def scored_in_play(policy: Any) -> Array:
    """Return the positions that a policy scores in some games among four of itself."""
    player, seen, seed = policy.entrant(), [], 0
    compiled, bare = player.critic, CompiledNetwork.array(1)
    as_bytes(bare)[:] = as_bytes(compiled.network)
    bare["seat_blocks"] = 0  # so that it asks for every position

    def note(positions: Array, rules: Ruleset) -> Array:
        seen.append(as_bytes(positions).copy())
        return compiled.chances(positions, rules)

    spy = Critic(bare, note)
    env = BatchedEnv(RULES, [replace(player, critic=spy, rare_critic=spy)], 1)
    while sum(map(len, seen)) < 8 * POSITIONS:
        env.reset(np.arange(1), np.array([seed := seed + 1]), np.zeros((1, SEATS), np.int64))
    runs = np.concatenate(seen)[: 8 * POSITIONS].reshape(-1, 8, 256)[:, 0]
    return runs.ravel().view(Position.dtype)


def least_seconds(works: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Return each work's least CPU time. They take turns, so that a change in load falls on all."""
    least = dict.fromkeys(works, np.inf)
    for _ in range(TURNS):
        for name, work in works.items():
            started = time.process_time()
            work()
            least[name] = min(least[name], time.process_time() - started)
    return least


@large_kernel
def multiply_and_add(rows: Array, times: int) -> None:
    """Make six strips' multiply-adds, in registers and none waiting for another, `times` times."""
    a, b, c = load_strip(rows[0]), load_strip(rows[1]), load_strip(rows[2])
    d, e, f = load_strip(rows[3]), load_strip(rows[4]), load_strip(rows[5])
    row = load_strip(rows[6])
    for _ in range(times):
        a, b, c = fma(0.5, a, row), fma(0.5, b, row), fma(0.5, c, row)
        d, e, f = fma(0.5, d, row), fma(0.5, e, row), fma(0.5, f, row)
    store(rows[0], a + b + c + d + e + f)


def in_batches(work: Callable[[Any], object], rows: Any, size: int) -> None:
    for start in range(0, len(rows), size):
        work(rows[start : start + size])


def in_bfloat16(network: torch.nn.Module) -> Callable[[torch.Tensor], torch.Tensor]:
    lowered = copy.deepcopy(network).bfloat16()
    return lambda features: lowered(features.bfloat16()).float()


def to_bfloat16(numbers: torch.Tensor) -> torch.Tensor:
    return numbers.bfloat16().float()


def to_int8(numbers: torch.Tensor) -> torch.Tensor:
    """Round each row to 127 steps either side of zero."""
    step = numbers.abs().amax(-1, keepdim=True).clamp(min=1e-9) / 127
    return (numbers / step).round() * step


def rounded(
    network: torch.nn.Module, rounding: Callable[[torch.Tensor], torch.Tensor]
) -> torch.nn.Module:
    """Return a copy whose layers round their weights and their inputs, and sum in float32."""
    lowered = copy.deepcopy(network)
    for layer in (lowered.seat, lowered.own, lowered.table):
        layer.weight.data = rounding(layer.weight.data)
        layer.register_forward_pre_hook(lambda _, inputs: rounding(inputs[0]))
    return lowered


def print_speeds(positions: Array, features: torch.Tensor) -> None:
    network, compiled = ValueNetwork(FEATURES, len(Head), (WIDTH, TOP)), CompiledNetwork.array(1)
    write_value_network(compiled[0], network)
    score, shuffled = Critic(compiled).chances, np.random.default_rng(0).permutation(positions)
    works: dict[str, Callable[[], object]] = {
        "the kernel": partial(score, positions, RULES),
        "the kernel, with the positions shuffled": partial(score, shuffled, RULES),
        "the kernel's features alone": partial(
            Critic(CompiledNetwork.array(1)).chances, positions, RULES
        ),
        "peak": partial(multiply_and_add, np.arange(7 * STRIP, dtype="f4").reshape(7, -1), 10**6),
    }
    in_torch = {
        "torch, on the kernel's features": (
            partial(position_logits, network, rules=RULES),
            positions,
        ),
        "torch's network alone": (network, features),
        "the same in bfloat16": (in_bfloat16(network), features.bfloat16()),
    }
    for name, (work, rows) in in_torch.items():
        works |= {f"{name}@{size}": partial(in_batches, work, rows, size) for size in BATCHES}
    seconds = least_seconds(works)
    peak = 6 * STRIP * 10**6 / seconds.pop("peak")
    for name in in_torch:
        least, size = min((seconds.pop(f"{name}@{size}"), size) for size in BATCHES)
        seconds[f"{name}, in batches of {size}"] = least
    for name, taken in seconds.items():
        print(f"{name:56}{POSITIONS / taken:12,.0f} a second, {1e9 * taken / POSITIONS:6,.0f} ns")
    least = SEATS * (DENSE + LISTED) * WIDTH + (SEATS + 1) * WIDTH * TOP
    in_network = seconds["the kernel"] - seconds["the kernel's features alone"]
    print(
        f"The core's peak is {peak / 1e9:.0f} billion multiply-adds a second. At {least:,} for a "
        f"position, the kernel's network runs at {least * POSITIONS / in_network / peak:.0%} of it."
    )


def print_low_precision(network: torch.nn.Module, positions: Array, features: torch.Tensor) -> None:
    print(
        "\nThe second layer alone, in a kernel; and the error in one position's gain on the last:"
    )
    seconds, head = least_seconds(low_precision.layers(POSITIONS)), torch.tensor(positions["head"])

    def gains(model: Any) -> torch.Tensor:
        return seat_logits(model, features, head).softmax(-1).logit(1e-4).diff(dim=0)

    for name, rounding in {
        "float32": torch.clone,
        "bfloat16": to_bfloat16,
        "int8": to_int8,
    }.items():
        model = rounded(network, rounding)
        speed = (
            f"{1e9 * seconds[name] / POSITIONS:.0f} ns" if name in seconds else "not on this CPU"
        )
        print(f"{name:10}{speed:>16}{(gains(model) - gains(network)).square().mean().sqrt():10.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="champion_v2")
    policy = load_policy(parser.parse_args().policy)
    torch.set_num_threads(1)
    positions = scored_in_play(policy)
    features = torch.from_numpy(dense_features(positions, RULES.record, geometry_of(RULES)))
    with torch.inference_mode():
        print_speeds(positions, features)
        print_low_precision(policy.network, positions, features)


if __name__ == "__main__":
    main()
