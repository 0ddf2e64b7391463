"""`analyze study=policy` and `study=robustness`."""

from pathlib import Path

import pytest
from tiny_runs import result

from monopoly_marl import Game

BOTS = """
def hoarder(game):
    for move in ("buys", "rejects", "bids 0", "passes"):
        if game.is_legal(move):
            return move
    return game.legal_moves()[0]

def bidder(game):
    if game.phase == "bid" and game.is_legal(f"bids {2 * game.deed.price}"):
        return f"bids {2 * game.deed.price}"
    return "declines" if game.phase == "buy" else hoarder(game)

def pushover(game):
    return "accepts" if game.phase == "answer" else hoarder(game)
"""


@pytest.fixture
def study(cli):
    Path("my_bots.py").write_text(BOTS)

    def run(policy, *words):
        status, _, errors = cli("analyze", "study=policy", f"policy={policy}", *words, "out=run")
        assert status == 0, errors
        return result()

    return run


def test_a_bots_known_habits_are_found(study):
    rules = "rules.max_rounds=8", "rules.starting_cash=20000"
    found = study("my_bots.bidder", "opponents=[friedman]", "games=4", *rules)
    opening = found["by_stage"][0]
    assert (opening["buys"], opening["bids"], opening["built"]) == (0, 2, 0)
    assert 0 < opening["won_for"] < 0.05  # nobody else bids
    assert (
        sum(row["won"] for row in found["by_set"]) == sum(r["won"] for r in found["by_stage"]) > 1
    )
    assert found["flags"] == ["stalling: 100% of its games reach the round cap"]


def test_lopsided_deals_are_flagged_and_their_games_kept(study):
    found = study("my_bots.pushover", "opponents=[valuation]", "games=8", "rules.max_rounds=40")
    assert found["offers_received_accepted"] == 1
    assert any("cost it over 5 points" in flag for flag in found["flags"])
    deal = found["lopsided_deals"][0]
    assert deal["own_change"] < 0 < deal["their_change"]
    line = f"{deal['with']} offers {deal['seat']} {deal['got']} for {deal['gave']}"
    assert line in Game.load(Path("run", deal["record"])).record()["moves"]


def test_a_sound_player_is_not_flagged_and_wins_as_in_evaluate(cli, study):
    assert study("valuation", "opponents=[valuation]", "games=12")["flags"] == []
    found = study("valuation", "opponents=[evolved]", "games=24")  # among equals, it is always 25%
    cli("analyze", "study=robustness", "policy=valuation", "games=24", "out=other",
        "scenarios=[{name:same,opponents:[evolved]}]")  # fmt: skip
    assert result("other")["scenarios"][0]["win_rate"] == found["win_rate"]


@pytest.mark.slow
def test_robustness_plays_every_shipped_scenario(cli):
    assert cli("analyze", "study=robustness", "policy=valuation", "games=120", "out=run")[0] == 0
    found = {each["name"]: each for each in result()["scenarios"]}
    assert (found["two players"]["par"], found["as given"]["par"]) == (0.5, 0.25)
    assert found["against random play"]["ci95"][0] > found["as given"]["ci95"][1]
    assert found["all deeds dealt"]["mean_rounds"] < found["as given"]["mean_rounds"]
    assert Path("run/robustness.png").exists()
