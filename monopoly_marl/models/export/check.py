"""An exported file against its policy and the kernel's rules, on positions from real games."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import torch

from monopoly_marl.bots.roster import BOTS
from monopoly_marl.engine.layout import Array
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.engine.state import GameState, Phase
from monopoly_marl.env.actions import SEATS, move_of
from monopoly_marl.env.batched import BatchedEnv
from monopoly_marl.env.hybrid import rule_decides, rule_move
from monopoly_marl.env.masks import WORDS, unpack, write_mask
from monopoly_marl.errors import InputError
from monopoly_marl.models.export.seated import ExportedAgent
from monopoly_marl.models.policy import Policy

TOLERANCE = 1e-5
_GAMES = 24
_BATCHES = (_GAMES, 1, 7)


@dataclass(frozen=True)
class Checked:
    positions: int
    decided_by_rules: int
    largest_gap: float


def check_export(
    agent: ExportedAgent,
    policy: Policy,
    rules: Ruleset,
    positions: int,
    show: Callable[[int], None],
) -> Checked:
    seen, ruled, gap, remit = 0, 0, 0.0, policy.interface.remit
    for env, rows in _positions(agent, rules):
        observation, actions = env.observe(rows, agent.interface), agent.interface.actions
        found = agent.rate(observation, unpack(env.legal[rows], actions))
        legal = np.zeros((len(rows), WORDS), np.int64)
        by_rule = np.array([rule_decides(env.games[row], rules.record, remit) for row in rows])
        for row, words, ratings, is_ruled in zip(rows, legal, found, by_rule, strict=True):
            write_mask(env.games[row], rules.record, remit, words)
            if is_ruled:
                _check_rule(env.games[row], rules, ratings)
        with torch.inference_mode():
            inputs = map(torch.from_numpy, (observation, unpack(legal, actions)))
            expected = policy(*inputs).numpy()
        gap = max(gap, _gap(found[~by_rule], expected[~by_rule], agent.path.suffix == ".onnx"))
        seen, ruled = seen + len(rows), ruled + int(by_rule.sum())
        show(seen)
        if seen >= positions:
            break
    return Checked(seen, ruled, gap)


def example_position(agent: ExportedAgent, rules: Ruleset) -> dict[str, object]:
    """Of the first batches, the position in which the file has the most moves to choose among."""
    actions, seen = agent.interface.actions, []
    for env, rows in islice(_positions(agent, rules), 40):
        observation, mask = (
            env.observe(rows[:1], agent.interface),
            unpack(env.legal[rows[:1]], actions),
        )
        seen.append((np.isfinite(agent.rate(observation, mask)).sum(), observation[0], mask[0]))
    _, observation, mask = max(seen, key=lambda position: position[0])
    legal_ids = np.flatnonzero(mask).tolist()
    return {"actions": actions, "legal_ids": legal_ids, "observation": observation.tolist()}


def _positions(agent: ExportedAgent, rules: Ruleset) -> Iterator[tuple[BatchedEnv, Array]]:
    """The file plays bots. Most of its decisions are visits, so one in four of those counts."""
    seats, rng = min(rules.config.seats, SEATS), np.random.default_rng(0)
    env = BatchedEnv(
        rules, [agent.interface, BOTS["fp_a"], BOTS["random"], BOTS["fp_c"]], _GAMES, seats
    )
    every, sizes, idle = np.arange(_GAMES), cycle(_BATCHES), 0
    while idle < 1000:
        over = every[env.is_over(every)]
        env.reset(over, rng.integers(2**63, size=len(over)), np.arange(seats)[None])
        rows = every[~env.is_over(every)]
        idle = 0 if len(rows) else idle + 1
        is_visit = env.games["phase"][rows] <= Phase.POST_ROLL
        if len(shown := rows[~is_visit | (rng.random(len(rows)) < 1 / 4)][: next(sizes)]):
            yield env, shown
        if len(rows):
            env.step(rows, agent.choose(env, rows))
    raise InputError(f"under {rules.config.name} the policy has no decisions to check the file on")


def _check_rule(game: GameState, rules: Ruleset, ratings: Array) -> None:
    action = int(ratings.argmax())
    is_alone = ratings[action] == 0 and np.count_nonzero(ratings > -np.inf) == 1
    if not is_alone or move_of(game, rules.record, action) != rule_move(game, rules.record):
        raise InputError(
            f"the exported rule for {Phase(game.phase).name.lower()} differs from the engine's, "
            "so the file was not kept"
        )


def _gap(found: Array, expected: Array, is_onnx: bool) -> float:
    """ONNX's runtime rounds in its own way, so there a large rating may differ by more."""
    legal = expected > -np.inf
    if found.shape != expected.shape or not np.array_equal(legal, found > -np.inf):
        raise InputError("the exported file masks other moves than the policy, so it was not kept")
    gap = float(np.abs(found[legal] - expected[legal]).max(initial=0))
    if not np.allclose(found[legal], expected[legal], rtol=TOLERANCE * is_onnx, atol=TOLERANCE):
        raise InputError(
            f"the exported file differs from the policy by {gap:.2g}, so it was not kept; "
            "does the network branch on its input, or depend on the size of the batch?"
        )
    return gap
