import numpy as np
import pytest
from scenes import DARK_BLUES, built

from monopoly_marl import InputError, Reward, monopoly_v0
from monopoly_marl.env.actions import SKIP
from monopoly_marl.env.rewards import load_reward
from monopoly_marl.env.view import View, write_view
from monopoly_marl.game.records import read_record

MORTGAGE = 2860


def view(*players, seat=0, moves=(), **keys):
    transcript, views = read_record({"players": players, "moves": moves, **keys}), View.array(1)
    write_view(transcript.state, transcript.rules.record, seat, views[0])
    return views


def paid(reward, before, after, action=SKIP):
    return load_reward(reward)(before, np.array([action]), after)[0]


def test_the_papers_reward_is_net_worth_over_the_other_live_players():
    own = built(DARK_BLUES, 0, 1, cash=100)  # 100 + 2 * 750 + 200
    other = {"cash": 50, "deeds": ["Reading", "Short"], "mortgaged": ["Short"]}  # 50 + 1.5 * 300
    now = view(other, own, {"bankrupt": True}, {"cash": 400}, seat=1)
    assert paid("paper", now, now) == pytest.approx(1800 / 900)


def test_the_papers_reward_ends_with_the_outcome():
    reward = {"defaults": ["paper"], "outcome": 10}
    ends = [view({}, {"bankrupt": True}, seat=seat) for seat in (0, 1)]
    assert [paid(reward, view({}, {}), end) for end in ends] == [10, -10]


def test_the_default_reward_is_the_discounted_change_in_share_less_a_cost_for_moving():
    before, after = view({"cash": 100}, {"cash": 300}), view({"cash": 300}, {"cash": 300}, round=3)
    shaped = 0.997**2 * 0.5 - 0.25
    assert paid("win", before, after) == pytest.approx(shaped)
    assert paid(load_reward("win", gamma=0.5), before, after) == 0.5**2 * 0.5 - 0.25
    assert paid({"move_cost": 0.01}, before, after, MORTGAGE) == pytest.approx(shaped - 0.01)


def test_only_an_outright_win_is_paid():
    before = view({"cash": 300}, {"cash": 100})
    capped = view(
        {"cash": 300}, {"cash": 100}, moves=["2 rolls 4 6", "2 passes"], round=200, turn=2
    )
    assert (capped["rank"], capped["capped"]) == (1, True)
    assert paid("win", before, capped) == pytest.approx(-0.75)
    assert paid("win", before, view({}, {"bankrupt": True})) == pytest.approx(0.25)


def test_a_reward_of_the_wrong_shape_is_refused():
    class Scalar(Reward):
        def __call__(self, before, action, after):
            return 1.0

    env = monopoly_v0.env(reward=Scalar())
    env.reset(seed=0)
    with pytest.raises(InputError, match="Scalar must return an array of shape"):
        [env.step(SKIP) for _ in range(10)]
