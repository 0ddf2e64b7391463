"""Ratings, and `evaluate` with more players than seats."""

from pathlib import Path

import numpy as np
import pytest
from tiny_runs import result

from monopoly_marl.arena.ladder import draw_tables
from monopoly_marl.arena.ratings import fit_ratings


def test_ratings_recover_known_strengths_and_their_intervals_hold_them():
    rng, truth, held = np.random.default_rng(0), np.array([0, 100, -200, 50, 300, 0]), []
    for _ in range(60):
        tables = draw_tables(6, 4, 400, rng)
        luck = truth[tables] * np.log(10) / 400 + rng.gumbel(size=tables.shape)
        orders = np.take_along_axis(tables, (-luck).argsort(), axis=1)
        ratings, errors = fit_ratings(orders, np.arange(400), 6, anchor=0)
        held += list(abs(ratings - truth)[1:] < 1.96 * errors[1:])
    assert errors.max() < 30
    assert 0.9 < np.mean(held) < 0.99


def test_nobody_sits_twice_at_a_table_and_all_play_about_as_often():
    tables = draw_tables(7, 4, 700, np.random.default_rng(0))
    assert all(len(set(table)) == 4 for table in tables)
    assert np.bincount(tables.ravel()) == pytest.approx([400] * 7, rel=0.06)


def test_five_players_make_a_ladder(cli):
    names = ["fp_a", "random", "valuation", "fp_b", "evolved"]
    assert cli("evaluate", f"players=[{','.join(names)}]", "games=400", "out=run")[0] == 0
    found = result()
    assert [player["name"] for player in found["players"]] == names
    anchor, weak, strong = found["players"][:3]
    assert weak["rating_ci95"][1] < anchor["rating"] == 0 < strong["rating_ci95"][0]
    assert found["ahead"][2][1] == pytest.approx(1 - found["ahead"][1][2])
    assert found["ahead"][2][1] > 0.8
    assert Path("run/ladder.png").exists()
