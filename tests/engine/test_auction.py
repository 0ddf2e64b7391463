from itertools import permutations

import pytest
from scenes import BROWNS, DARK_BLUES, after, hoarder, refused

DECLINED = "1 rolls 2 3", "1 declines"
LAST_HOUSE = [{"deeds": BROWNS}, {"deeds": DARK_BLUES}, hoarder(31)]


@pytest.mark.parametrize("bids", list(permutations(["2 bids 120", "3 bids 300", "4 bids 40"])))
def test_the_highest_wins_at_a_dollar_over_the_runner_up_in_any_order(bids):
    end = after(*DECLINED, *bids)
    assert (end.p3.deeds, end.cash) == (["Reading Railroad"], [1500, 1500, 1379, 1500])


def test_the_decliner_may_bid_and_a_lone_bidder_pays_a_dollar():
    end = after(*DECLINED, "1 bids 150")
    assert (end.p1.deeds, end.p1.cash) == (["Reading Railroad"], 1499)


def test_a_tie_goes_to_the_first_from_the_roller_at_their_limit():
    end = after("3 rolls 2 3", "3 declines", "1 bids 90", "4 bids 90", turn=3)
    assert (end.p4.deeds, end.p4.cash, end.p1.cash) == (["Reading Railroad"], 1410, 1500)


def test_with_no_bid_the_bank_keeps_the_deed():
    end = after(*DECLINED, "2 bids 0")
    assert [player["deeds"] for player in end.players] == [[]] * 4


def test_a_bid_is_never_above_ones_cash():
    refused("hasn't the cash", *DECLINED, "2 bids 1501")


def test_a_bankrupt_does_not_bid():
    refused("seat 2 is bankrupt", *DECLINED, "2 bids 5", players=[{}, {"bankrupt": True}])


def test_the_last_house_is_auctioned_between_two_builders():
    end = after(
        "1 builds Baltic", "1 bids 260", "2 bids 300", "2 builds Boardwalk", players=LAST_HOUSE
    )
    assert (end.p1.houses, end.p2.houses, end.cash[:2]) == ({}, {"Boardwalk": 1}, [1500, 1239])


def test_the_winner_of_a_house_pays_at_least_their_own_house_price():
    end = after(
        "1 builds Baltic", "1 bids 60", "2 bids 300", "2 builds Boardwalk", players=LAST_HOUSE
    )
    assert end.p2.cash == 1300


def test_a_bid_under_ones_own_house_price_is_a_pass():
    end = after("1 builds Baltic", "1 bids 60", "2 bids 199", "1 builds Baltic", players=LAST_HOUSE)
    assert (end.p1.houses, end.cash[:2]) == ({"Baltic Avenue": 1}, [1450, 1500])


def test_a_house_that_is_won_must_be_placed():
    end = after("1 builds Baltic", "1 bids 60", players=LAST_HOUSE)
    assert end.next == "seat 1 must place the house that it won"


def test_a_cheap_house_placed_on_a_dear_street_costs_the_difference():
    players = [
        {"deeds": BROWNS + DARK_BLUES},
        {"deeds": ["St. James", "Tenn", "New York"]},
        hoarder(31),
    ]
    assert (
        after("1 builds Baltic", "1 bids 50", "1 builds Boardwalk", players=players).p1.cash == 1300
    )


def test_a_house_that_nobody_bids_for_stays_in_the_bank():
    assert after("1 builds Baltic", players=LAST_HOUSE).state.bank_houses == 1


@pytest.mark.parametrize(
    ("rival", "hoarded", "auctioned"),
    [
        ({"deeds": DARK_BLUES}, 30, True),
        ({"deeds": DARK_BLUES}, 29, False),
        ({"deeds": DARK_BLUES, "cash": 199}, 31, False),
        ({"deeds": DARK_BLUES, "mortgaged": ["Boardwalk"]}, 31, False),
    ],
)
def test_houses_are_auctioned_when_no_more_than_the_players_able_to_build(
    rival, hoarded, auctioned
):
    end = after("1 builds Baltic", players=[{"deeds": BROWNS}, rival, hoarder(hoarded)])
    assert end.p1.houses == ({} if auctioned else {"Baltic Avenue": 1})


def test_a_pass_among_the_bids_is_a_bid_of_nothing():
    assert after(*DECLINED, "3 bids 50", "4 passes", "2 bids 40").p3.cash == 1459
