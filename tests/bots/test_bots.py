import pytest
from bot_scenes import choice, match
from scenes import BROWNS, DARK_BLUES, ORANGES, built


@pytest.mark.parametrize(
    ("player", "move"),
    [({"cash": 200}, "pays fine"), ({"cash": 199}, "passes"), ({"jail_cards": 1}, "uses card")],
)
def test_fp_leaves_jail_with_200(player, move):
    assert choice("fp_a", players=[player | {"jail_turns": 0}]) == move


@pytest.mark.parametrize(("cash", "acts"), [(250, True), (232, False)])
def test_fp_builds_and_redeems_while_200_is_left(cash, acts):
    assert choice("fp_a", players=[{"deeds": BROWNS, "cash": cash}]).startswith("builds") == acts
    mortgaged = {"deeds": ["Baltic"], "mortgaged": ["Baltic"], "cash": cash}
    assert choice("fp_a", players=[mortgaged]).startswith("redeems") == acts


@pytest.mark.parametrize(
    ("player", "move"),
    [
        ({"cash": 260}, "buys"),
        ({"cash": 259}, "declines"),
        ({"cash": 60, "deeds": ["Med"]}, "buys"),
        ({"cash": 0, "deeds": ["Med", "Reading"]}, "mortgages Reading Railroad"),
        ({"cash": 59, "deeds": ["Med"]}, "declines"),
    ],
)
def test_fp_buys_if_200_is_left_or_to_complete_a_set(player, move):
    assert choice("fp_a", "1 rolls 1 2", players=[player]) == move


def test_fp_b_and_fp_c_have_tastes():
    on_reading = {"players": [{"cash": 200}]}
    assert [choice(bot, "1 rolls 2 3", **on_reading) for bot in ("fp_a", "fp_b", "fp_c")] == [
        "declines", "buys", "buys",
    ]  # fmt: skip
    on_oriental = {"players": [{"cash": 100}]}
    assert [choice(bot, "1 rolls 2 4", **on_oriental) for bot in ("fp_b", "fp_c")] == [
        "declines",
        "buys",
    ]
    assert choice("fp_b", "1 rolls 6 6") == "declines"
    short = {"players": [{"cash": 150, "deeds": ["Kentucky"]}], "rules": "bonjour2022"}
    assert choice("fp_b", "1 rolls 2 3", **short) == "sells Kentucky Avenue"


@pytest.mark.parametrize(
    ("player", "bid"), [({}, 60), ({"cash": 45}, 45), ({"deeds": ["Med"]}, 120)]
)
def test_fp_bids_the_price_and_more_only_for_a_set(player, bid):
    assert choice("fp_a", "1 rolls 1 2", "1 declines", players=[player]) == f"bids {bid}"


def test_fp_swaps_for_sets_with_cash_to_even_the_prices():
    players = [{"deeds": ["Med", "Park Place"]}, {"deeds": ["Baltic", "Boardwalk"]}]
    offer = choice("fp_a", players=players)
    assert offer == "offers 2 Mediterranean Avenue + $340 for Boardwalk"
    assert choice("fp_a", f"1 {offer}", "2 rejects", players=players) == "passes"  # once a turn


def test_fp_sells_to_several_when_short_of_cash():
    players = [
        {"cash": 10, "deeds": ["St. James"]},
        {"deeds": ["Tennessee"]},
        {"deeds": ["New York"]},
    ]
    assert choice("fp_a", players=players) == "offers 2 St. James Place for $180"
    assert choice("fp_a", "1 offers 2 St. James for $180", players=players).startswith("offers 3")


@pytest.mark.parametrize(
    ("offer", "holder", "answer"),
    [
        ("$1 for Boardwalk", {"deeds": ["Boardwalk"]}, "accepts"),  # whatever the price
        ("$1000 for Boardwalk", {"deeds": DARK_BLUES}, "rejects"),
        ("Baltic for $1500", {"deeds": ["Med"]}, "accepts"),
        ("Baltic for $1300", {}, "accepts"),
        ("Baltic for $1301", {}, "rejects"),
        ("Baltic for $50", {"cash": 150}, "accepts"),
        ("Baltic for $51", {"cash": 150}, "rejects"),
    ],
)
def test_fp_answers(offer, holder, answer):
    players = [{"deeds": ["Baltic"]}, holder]
    assert choice("fp_a", f"1 offers 2 {offer}", players=players, answering=True) == answer


def test_fp_mortgages_loose_deeds_before_selling_houses():
    player = built(ORANGES, 1, cash=0)
    assert choice("fp_a", "1 rolls 1 3", players=[player]).startswith("sells")
    player["deeds"] = [*ORANGES, "Boardwalk"]
    assert choice("fp_a", "1 rolls 1 3", players=[player]) == "mortgages Boardwalk"


@pytest.mark.parametrize(("cash", "move"), [(660, "buys"), (659, "declines")])
def test_friedman_keeps_the_highest_rent_it_could_owe(cash, move):
    assert choice("friedman", "1 rolls 1 2", players=[{"cash": cash}, built(DARK_BLUES, 2)]) == move


def test_friedman_stays_in_jail():
    assert choice("friedman", players=[{"jail_turns": 2, "jail_cards": 1}]) == "passes"


def test_about_12_percent_of_friedman_games_never_end():
    assert match("friedman2009", ["friedman"] * 2, 12_000).capped_share == pytest.approx(
        0.12, abs=0.015
    )


def test_four_fp_a_play_games_as_long_as_the_papers_simulator():
    result = match("bonjour2022", ["fp_a"] * 4, 4000)
    assert 150 <= result.rolls / result.games <= 280
