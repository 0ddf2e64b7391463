"""The features, and the compiled network against its torch twin."""

import numba
import numpy as np
import pytest
import torch
from afterstate_scenes import real_positions, scene
from boards import times
from scenes import DARK_BLUES, RAILROADS, built

from monopoly_marl.afterstates.features import SeatFeatures
from monopoly_marl.afterstates.geometry import geometry_of
from monopoly_marl.afterstates.inputs import dense_features
from monopoly_marl.afterstates.intrinsics import (
    LANES,
    STRIP,
    fma,
    keep,
    load,
    load_strip,
    max_of,
    positive,
    relu,
    spread,
    store,
    sum_of,
    where_positive,
    zero_strip,
)
from monopoly_marl.afterstates.positions import Head, Position, write_position
from monopoly_marl.engine.rules import Ruleset
from monopoly_marl.models.policies.afterstate.scores import position_logits

OFFICIAL = Ruleset.load("official")


def features_of(positions, rules):
    return dense_features(positions, rules.record, geometry_of(rules))


@pytest.mark.parametrize(
    ("hidden", "seats"), [("[64,32]", 4), ("[64,32]", 2), ("[40,70]", 3), ("[256,256]", 4)]
)
def test_the_kernel_and_torch_agree_on_real_positions(make_policy, hidden, seats):
    policy = make_policy("model=afterstate", f"model.network.hidden={hidden}")
    critic, positions = policy.entrant().critic, real_positions(OFFICIAL, seats)
    assert critic.in_torch is None
    with torch.no_grad():
        expected = position_logits(policy.network, positions, OFFICIAL).softmax(-1).numpy()
    assert expected[:, 0].std() > 0.05
    assert np.abs(critic.chances(positions, OFFICIAL) - expected).max() < 1e-4


@pytest.mark.parametrize("keys", [{}, {"colour_sets": False}])
def test_what_is_kept_from_one_position_never_changes_the_next_ones_score(make_policy, keys):
    critic, rules = make_policy("model=afterstate").entrant().critic, Ruleset.load(keys)
    positions = real_positions(rules)[:2000]
    alone = np.vstack(
        [critic.chances(positions[at : at + 1], rules) for at in range(len(positions))]
    )
    assert (critic.chances(positions, rules) == alone).all()
    order = np.random.default_rng(0).permutation(len(positions))
    assert (critic.chances(positions[order], rules) == alone[order]).all()


def test_a_network_too_wide_for_the_kernel_runs_in_torch(make_policy):
    critic = make_policy("model=afterstate", "model.network.hidden=[300,8]").entrant().critic
    assert critic.in_torch is not None
    assert critic.chances(real_positions(OFFICIAL), OFFICIAL).sum(1) == pytest.approx(1, abs=1e-5)


def test_a_board_with_all_money_times_twenty_gives_the_same_features():
    positions = real_positions(OFFICIAL)
    dear = positions.copy()
    dear["cash"] *= 20
    found = features_of(dear, Ruleset.load(times(20)))
    assert np.abs(found - features_of(positions, OFFICIAL)).max() < 1e-5
    assert np.abs(found - features_of(dear, OFFICIAL)).max() > 0.1


def test_the_features_show_what_the_next_throw_may_cost():
    game = scene(players=[{"square": 32, "cash": 100}, built(DARK_BLUES, 5)]).state
    positions, unit = Position.array(1), 5690 / 28
    write_position(game, Head.THROW.value, positions[0])
    seats = features_of(positions, OFFICIAL)[0].view(SeatFeatures.dtype)
    thrower, owner, bystander, _ = seats[:, 0]
    board = OFFICIAL.board
    dark_blue = board.set_of(board.deeds[board.find_deed("Boardwalk")])
    due = (4 * 1500 + 6 * 2000) / 36 / unit  # a five for Park Place, and a seven for Boardwalk
    assert thrower["rent_due"] == pytest.approx(1.4 * due)
    assert thrower["ruin"] == pytest.approx(4 * 10 / 36)
    assert owner["income_now"] == pytest.approx(1.4 * due)
    assert owner["houses"][dark_blue].tolist() == [0, 0, 0, 0, 1]
    assert (bystander["rent_due"], bystander["turn"][3].argmax()) == (0, 2)


def test_built_rents_are_those_of_the_houses_that_the_owner_could_pay_for():
    owner = {"deeds": DARK_BLUES + RAILROADS[:1], "cash": 300}  # and $100 from the railroad
    positions, unit = Position.array(1), 5690 / 28
    write_position(scene(players=[{"square": 32}, owner]).state, Head.OPEN.value, positions[0])
    thrower, owner, *_ = features_of(positions, OFFICIAL)[0].view(SeatFeatures.dtype)[:, 0]
    assert owner["rents"] == pytest.approx(0.05 * (70 + 100 + 25) / unit)
    assert owner["built_rents"] == pytest.approx(0.05 * (175 + 200 + 25) / unit)
    assert thrower["built_due"][0] == pytest.approx(1.4 * (4 * 175 + 6 * 200) / 36 / unit)


def test_lanes_compile_to_vector_arithmetic_and_match_plain_python():
    def layer(rows):
        units = relu(fma(0.5, load(rows[1]), load(rows[0]))) * load(rows[2]) - spread(0.1)
        return sum_of(keep(1 << 31 | 0b1011, units + units)), max_of(units), positive(units)

    rows = np.random.default_rng(0).normal(size=(3, LANES)).astype("f4")
    compiled = numba.njit(layer)
    assert compiled(rows) == pytest.approx(layer(rows), abs=1e-5)
    assert f"fmul contract <{LANES} x float>" in compiled.inspect_llvm(compiled.signatures[0])


@pytest.mark.parametrize("build", [numba.njit, lambda function: function], ids=["jit", "python"])
def test_strips_add_up_to_the_whole_vector(build):
    def gate(rows, out):
        for lane in range(0, LANES, STRIP):
            doubled = fma(2.0, load_strip(rows[1, lane:]), zero_strip())
            store(out[lane:], where_positive(load_strip(rows[0, lane:]), doubled))

    rows, out = np.random.default_rng(0).normal(size=(2, LANES)).astype("f4"), np.ones(LANES, "f4")
    build(gate)(rows, out)
    assert out.tolist() == (2 * rows[1] * (rows[0] > 0)).tolist()
