"""The hybrid rules, written again in Python from the `full` observation and the mask alone."""

from collections import Counter

import numpy as np
import pytest

from monopoly_marl import monopoly_v0
from monopoly_marl.engine.state import Phase
from monopoly_marl.env.actions import ACTIONS, Kind
from monopoly_marl.env.observations import MONEY, Full

RULES = {"starting_cash": 700, "dealt_deeds": 4, "salary": 100, "max_rounds": 60, "houses": 6}
BOARD = monopoly_v0.raw_env().rules.board
IDS = {
    name: action for action, name in enumerate(map(monopoly_v0.raw_env().action_name, range(2960)))
}
JAIL_MOVES = [IDS["use jail card"], IDS["pay fine"]]


def buy(seen, cash, price, mask):
    return "buy" if cash - price >= (0 if seen.lot_completes[0] else 200) else "skip"


def answer(seen, cash, price, mask):
    return "accept" if (seen.own_sets_change, seen.offer_gain) > (0, 0) else "skip"


def bid(seen, cash, price, mask):
    if seen.phase[Phase.HOUSE_BID]:
        asked = seen.compact.deeds[seen.lot.argmax()].owner[0]
        return "bid 100% of the price" if asked or cash - price >= 200 else "skip"
    times = 2 if seen.lot_completes[0] else 1
    return f"bid {100 * times}% of the price" if times * price <= cash else "bid all cash"


def debt(seen, cash, price, mask):
    if mask[IDS["skip"]]:
        return "skip"
    options = []
    for deed, square in enumerate(BOARD.deeds):
        in_set = seen.compact.deeds[deed].in_set
        for order, verb in ((in_set, "mortgage"), (2, "sell house on"), (2, "sell hotel on")):
            if (name := f"{verb} {square.name}") in IDS and mask[IDS[name]]:
                options.append((order, square.price, deed, name))
    return min(options)[-1]


def jail(seen, cash, price, mask):
    if cash >= 200 and not seen.visit_moves and mask[JAIL_MOVES].any():
        return "use jail card" if mask[IDS["use jail card"]] else "pay fine"
    return None


RULE_OF = {
    Phase.BUY: buy,
    Phase.ANSWER: answer,
    Phase.BID: bid,
    Phase.HOUSE_BID: bid,
    Phase.DEBT: debt,
    Phase.PRE_ROLL: jail,
}


def play_ruled(env, ruled, used):
    """Play the unwrapped game on to a decision that the rules leave open. Gives its mask."""
    while env.agents:
        observation, _, done, *_ = env.last()
        if done:
            env.step(None)
            continue
        seen, mask = observation["observation"].view(Full.dtype)[0], observation["action_mask"]
        rule = RULE_OF.get(seen.phase.argmax())
        money = seen.compact.players[0].cash * MONEY, seen.lot_price * MONEY
        name = rule(seen, *money, mask) if rule and rule.__name__ in ruled else None
        if "jail" in ruled:
            mask[JAIL_MOVES] = 0
        if name is None and mask.sum() > 1:
            return mask
        used[rule.__name__ if name else "forced"] += 1
        env.step(IDS[name] if name else mask.argmax())


@pytest.mark.parametrize(
    "ruled",
    [
        pytest.param(("buy", "answer"), marks=pytest.mark.slow),
        ("buy", "answer", "bid", "jail", "debt"),
        pytest.param(("debt",), marks=pytest.mark.slow),
    ],
)
def test_the_wrapper_plays_as_the_rules_say(ruled):
    chosen = {rule.__name__: rule.__name__ in ruled for rule in RULE_OF.values()}
    wrapped, bare = (
        monopoly_v0.HybridWrapper(monopoly_v0.env(RULES), chosen),
        monopoly_v0.env(RULES),
    )
    rng, used = np.random.default_rng(0), Counter()
    for seed in range(4):
        wrapped.reset(seed=seed)
        bare.reset(seed=seed)
        for _ in wrapped.agent_iter():
            observation, _, done, *_ = wrapped.last()
            if done:
                wrapped.step(None)
                continue
            assert np.array_equal(play_ruled(bare, ruled, used), observation["action_mask"])
            assert np.array_equal(bare.last()[0]["observation"], observation["observation"])
            legal = np.flatnonzero(observation["action_mask"])
            liked = {Kind.PASS: 300, Kind.BUILD: 3000, Kind.BUY: 300, Kind.REDEEM: 100}
            weights = np.array([liked.get(kind, 0.2) for kind in ACTIONS["kind"][legal].tolist()])
            action = rng.choice(legal, p=weights / weights.sum())
            wrapped.step(action)
            bare.step(action)
    assert all(used[rule] for rule in ruled)
