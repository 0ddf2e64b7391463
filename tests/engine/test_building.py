import pytest
from scenes import BROWNS, DARK_BLUES, ORANGES, RAILROADS, REDS, after, built, hoarder, refused


def test_a_house_costs_its_price_and_comes_from_the_bank():
    end = after("1 builds Boardwalk", players=[{"deeds": DARK_BLUES}])
    assert (end.p1.cash, end.p1.houses, end.state.bank_houses) == (1300, {"Boardwalk": 1}, 31)


@pytest.mark.parametrize(
    ("player", "deed", "cause"),
    [
        ({}, "Baltic", "doesn't own"),
        ({"deeds": ["Baltic"]}, "Baltic", "complete colour set"),
        ({"deeds": RAILROADS}, "Reading", "only streets"),
        ({"deeds": BROWNS, "mortgaged": ["Med"]}, "Baltic", "set is mortgaged"),
        ({"deeds": BROWNS, "cash": 49}, "Baltic", "hasn't the cash"),
        (built(BROWNS, 0, 1), "Baltic", "evenly"),
        (built(BROWNS, 3, 4), "Baltic", "evenly"),
    ],
)
def test_building_is_refused(player, deed, cause):
    refused(cause, f"1 builds {deed}", players=[player])


def test_anyone_builds_between_throws():
    end = after("2 builds Baltic", "3 builds Boardwalk", "2 builds Med", "1 rolls 1 2",
                players=[{}, {"deeds": BROWNS}, {"deeds": DARK_BLUES}])  # fmt: skip
    assert end.cash[:3] == [1480, 1420, 1300]


def test_the_roller_builds_after_the_throw_on_a_set_just_completed():
    end = after("1 rolls 1 2", "1 buys", "1 builds Baltic", players=[{"deeds": ["Med"]}])
    assert end.p1.houses == {"Baltic Avenue": 1}


def test_reds_at_hotel_4_4_take_two_more_hotels_each_freeing_four_houses():
    moves, players = ("1 builds Indiana", "1 builds Illinois"), [built(REDS, 5, 4, 4)]
    end = after(*moves, players=players)
    assert (end.p1.cash, end.state.bank_houses, end.state.bank_hotels) == (1200, 32, 9)
    refused("at most one hotel", *moves, "1 builds Kentucky", players=players)


def test_with_two_houses_in_the_bank_nobody_skips_to_a_hotel():
    players = [built(ORANGES, 3), hoarder(21)]
    moves = "1 builds St. James", "1 builds Tennessee"
    assert after(*moves, players=players).state.bank_houses == 0
    refused("no houses left", *moves, "1 builds New York", players=players)
    refused("evenly", *moves, "1 builds St. James", players=players)


def test_a_hotel_needs_no_house_from_the_bank_but_needs_a_hotel():
    assert after("1 builds Baltic", players=[built(BROWNS, 4), hoarder(24)]).state.bank_houses == 4
    refused("no hotels", "1 builds Baltic", players=[built(BROWNS, 4)], rules={"hotels": 0})


def test_buildings_sell_evenly_for_half():
    players = [built(DARK_BLUES, 1, 2)]
    assert after("1 sells Boardwalk", players=players).p1.cash == 1600
    refused("evenly", "1 sells Park Place", players=players)
    refused("no building", "1 sells Boardwalk", players=[{"deeds": DARK_BLUES}])


def test_a_hotel_sells_down_to_four_houses():
    end = after("1 sells Tennessee", players=[built(ORANGES, 5)])
    assert (list(end.p1.houses.values()), end.p1.cash, end.state.bank_houses) == (
        [5, 4, 5],
        1550,
        28,
    )


@pytest.mark.parametrize(
    ("in_bank", "left", "raised"), [(0, [0, 0, 0], 750), (5, [1, 2, 2], 500), (1, [0, 0, 1], 700)]
)
def test_selling_a_hotel_in_a_shortage_lowers_the_set_evenly(in_bank, left, raised):
    end = after("1 sells St. James", players=[built(ORANGES, 5, cash=0), hoarder(32 - in_bank)])
    assert [end.p1.houses.get(street, 0) for street in ORANGES] == left
    assert (end.p1.cash, end.state.bank_houses, end.state.bank_hotels) == (raised, 0, 12)


def test_a_mortgage_raises_half_the_price():
    end = after("1 mortgages Boardwalk", players=[{"deeds": ["Boardwalk"]}])
    assert (end.p1.cash, end.p1.mortgaged) == (1700, ["Boardwalk"])


def test_no_mortgage_twice_or_while_the_set_has_buildings():
    refused("is mortgaged", "1 mortgages Baltic", "1 mortgages Baltic", players=[{"deeds": BROWNS}])
    refused("must be sold first", "1 mortgages Med", players=[built(BROWNS, 0, 1)])


@pytest.mark.parametrize(
    ("deed", "cost"), [("Boardwalk", 220), ("Park Place", 193), ("Baltic", 33)]
)
def test_redeeming_adds_interest_rounded_up(deed, cost):
    player = {"deeds": [deed], "mortgaged": [deed], "cash": cost}
    assert after(f"1 redeems {deed}", players=[player]).p1.cash == 0
    refused("hasn't the cash", f"1 redeems {deed}", players=[player | {"cash": cost - 1}])


def test_only_a_mortgaged_deed_is_redeemed():
    refused("not mortgaged", "1 redeems Baltic", players=[{"deeds": BROWNS}])


def test_a_visit_has_a_cap_on_moves():
    moves = "1 mortgages Baltic", "1 redeems Baltic", "1 mortgages Baltic"
    refused("max_visit_moves", *moves, players=[{"deeds": BROWNS}], rules={"max_visit_moves": 2})


def test_out_of_turn_visits_have_a_cap():
    moves = "2 mortgages Baltic", "2 passes", "2 redeems Baltic"
    assert after(*moves, players=[{}, {"deeds": BROWNS}]).p2.cash == 1497
    refused("first seat 1 must throw", *moves, players=[{}, {"deeds": BROWNS}],
            rules={"out_of_turn_laps": 1})  # fmt: skip
