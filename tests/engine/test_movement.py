import pytest
from scenes import DARK_BLUES, ORANGES, RAILROADS, UTILITIES, after, built, refused


def test_a_game_starts_on_go_with_1500_each():
    end = after()
    assert end.cash == [1500] * 4
    assert (end.turn, end.round, end.p1.square) == (1, 1, 0)


def test_the_turn_passes_after_a_plain_throw():
    end = after("1 rolls 4 6")
    assert (end.p1.square, end.turn) == (10, 2)
    assert end.p1.jail_turns is None


def test_a_round_is_one_turn_for_each_live_player():
    end = after("1 rolls 4 6", "3 rolls 4 6", players=[{}, {"bankrupt": True}], seats=3)
    assert (end.turn, end.round) == (1, 2)


def test_nobody_throws_out_of_turn():
    refused("first seat 1 must throw", "2 rolls 1 2")


@pytest.mark.parametrize(("throw", "square"), [("1 4", 0), ("4 6", 5)])
def test_reaching_or_passing_go_pays_the_salary_once(throw, square):
    end = after(f"1 rolls {throw}", players=[{"square": 35, "deeds": ["Reading"]}])
    assert (end.p1.square, end.p1.cash) == (square, 1700)


def test_doubles_earn_another_throw():
    assert after("1 rolls 5 5").turn == 1
    assert after("1 rolls 5 5", "1 rolls 4 6").turn == 2


def test_third_doubles_from_park_place_mean_jail_with_no_move_and_no_salary():
    player = {"square": 27, "deeds": ["Pacific", "Park Place"]}
    end = after("1 rolls 2 2", "1 rolls 3 3", "1 rolls 4 4", players=[player])
    assert (end.p1.square, end.p1.jail_turns, end.p1.cash, end.turn) == (10, 0, 1500, 2)


@pytest.mark.parametrize(("square", "tax"), [(1, 200), (35, 100)])
def test_taxes_are_flat(square, tax):
    assert after("1 rolls 1 2", players=[{"square": square}]).cash == [1500 - tax, 1500, 1500, 1500]


def test_free_parking_pays_nothing():
    end = after("1 rolls 1 3", "2 rolls 4 6", players=[{}, {"square": 10}])
    assert (end.p2.square, end.p2.cash) == (20, 1500)


def test_buying_costs_the_printed_price():
    end = after("1 rolls 2 3", "1 buys")
    assert (end.p1.cash, end.p1.deeds) == (1300, ["Reading Railroad"])


def test_buying_needs_the_cash():
    refused("hasn't the cash", "1 rolls 2 3", "1 buys", players=[{"cash": 199}])


def test_may_mortgage_first_then_buy_boardwalk_and_keep_50():
    player = {"cash": 350, "square": 36, "deeds": ["Reading Railroad"]}
    end = after("1 rolls 1 2", "1 mortgages Reading", "1 buys", players=[player])
    assert (end.p1.cash, end.p1.deeds) == (50, ["Reading Railroad", "Boardwalk"])


@pytest.mark.parametrize(
    ("owner", "rent"),
    [
        ({"deeds": ["Boardwalk"]}, 50),
        ({"deeds": DARK_BLUES}, 100),
        ({"deeds": DARK_BLUES, "mortgaged": ["Park Place"]}, 100),
        ({"deeds": DARK_BLUES, "mortgaged": ["Boardwalk"]}, 0),
        (built(DARK_BLUES, 1, 0), 100),
        (built(DARK_BLUES, 1), 200),
        (built(DARK_BLUES, 2), 600),
        (built(DARK_BLUES, 3), 1400),
        (built(DARK_BLUES, 4), 1700),
        (built(DARK_BLUES, 5), 2000),
    ],
)
def test_rent_on_boardwalk(owner, rent):
    end = after("1 rolls 1 2", players=[{"square": 36, "cash": 2000}, owner])
    assert end.cash[:2] == [2000 - rent, 1500 + rent]


def test_no_rent_on_ones_own_deed():
    assert after("1 rolls 2 4", players=[built(ORANGES, 3, square=10)]).p1.cash == 1500


@pytest.mark.parametrize(("held", "rent"), [(1, 25), (2, 50), (3, 100), (4, 200)])
def test_railroad_rent_counts_those_held_even_if_mortgaged(held, rent):
    owner = {"deeds": RAILROADS[:held], "mortgaged": RAILROADS[1:held]}
    assert after("1 rolls 2 3", players=[{}, owner]).p2.cash == 1500 + rent


@pytest.mark.parametrize(("held", "rent"), [(1, 28), (2, 70)])
def test_utility_rent_is_a_multiple_of_the_throw(held, rent):
    end = after("1 rolls 3 4", players=[{"square": 5}, {"deeds": UTILITIES[:held]}])
    assert end.p2.cash == 1500 + rent


def test_the_cap_ranks_by_cash_buildings_and_prices_less_mortgages():
    players = [
        {"cash": 1049},
        built(DARK_BLUES, 0, 1, cash=100),  # 100 + 750 + 200
        {"cash": 948, "deeds": ["Reading"], "mortgaged": ["Reading"]},  # 948 + 200 - 100
        {"cash": 1049},
    ]
    end = after("4 rolls 4 6", players=players, turn=4, round=200)
    assert end.next == "seat 2 has won at the round cap"
    assert end.state.rank[:4].tolist() == [2, 1, 4, 3]  # the tie goes to the earlier seat


def test_nothing_is_played_after_the_end():
    refused("game is over", "4 rolls 4 6", "1 rolls 1 2", turn=4, round=200)


def test_ten_players_take_turns():
    end = after(*(f"{seat} rolls 4 6" for seat in range(1, 11)), seats=10)
    assert (end.round, end.turn, end.p10.square) == (2, 1, 10)
