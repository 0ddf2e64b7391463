import pytest
from scenes import BROWNS, LIGHT_BLUES, RAILROADS, after, refused

from monopoly_marl import Game

TO_CHANCE = "1 rolls 3 4"
TO_CHEST = "1 rolls 1 1"
ON_33 = {"square": 33}


@pytest.mark.parametrize(
    ("throw", "card", "gain"),
    [
        (TO_CHANCE, "dividend", 50),
        (TO_CHANCE, "building_loan", 150),
        (TO_CHANCE, "speeding", -15),
        (TO_CHEST, "bank_error", 200),
        (TO_CHEST, "stock", 50),
        (TO_CHEST, "holiday_fund", 100),
        (TO_CHEST, "tax_refund", 20),
        (TO_CHEST, "life_insurance", 100),
        (TO_CHEST, "consultancy", 25),
        (TO_CHEST, "beauty_contest", 10),
        (TO_CHEST, "inheritance", 100),
        (TO_CHEST, "doctor", -50),
        (TO_CHEST, "hospital", -100),
        (TO_CHEST, "school", -50),
    ],
)
def test_cards_that_pay_or_charge(throw, card, gain):
    assert after(throw, f"1 draws {card}").cash == [1500 + gain, 1500, 1500, 1500]


@pytest.mark.parametrize(
    ("card", "square", "cash"),
    [("go", 0, 1700), ("illinois", 24, 1700), ("st_charles", 11, 1700), ("boardwalk", 39, 1500)],
)
def test_advancing_from_square_36_pays_for_passing_go(card, square, cash):
    end = after("1 rolls 1 2", f"1 draws {card}", players=[ON_33])
    assert (end.p1.square, end.p1.cash) == (square, cash)


def test_chance_to_reading_pays_200_then_buys_auctions_or_pays_there():
    start = "1 rolls 1 2", "1 draws reading"
    assert after(*start, "1 buys", players=[ON_33]).p1.cash == 1500
    assert after(*start, "3 bids 5", players=[ON_33]).p3.deeds == ["Reading Railroad"]
    assert after(*start, players=[ON_33, {"deeds": ["Reading"]}]).cash[:2] == [1675, 1525]


@pytest.mark.parametrize(("mortgaged", "rent"), [([], 100), (["Pennsylvania Railroad"], 0)])
def test_nearest_railroad_costs_double_rent(mortgaged, rent):
    owner = {"deeds": RAILROADS[:2], "mortgaged": mortgaged}
    end = after(TO_CHANCE, "1 draws nearest_railroad", players=[{}, owner])
    assert (end.p1.square, end.p2.cash) == (15, 1500 + rent)


def test_nearest_railroad_is_ahead_even_past_go():
    end = after("1 rolls 1 2", "1 draws nearest_railroad", "1 buys", players=[ON_33])
    assert (end.p1.deeds, end.p1.cash) == (["Reading Railroad"], 1500)


def test_the_higher_rent_applies_only_to_the_cards_own_move():
    moves = "1 rolls 2 2", "1 draws nearest_railroad", "1 rolls 4 6"
    end = after(*moves, players=[{"square": 3}, {"deeds": RAILROADS[1:3]}])
    assert end.p2.cash == 1500 + 100 + 50


def test_nearest_utility_costs_ten_times_a_fresh_throw():
    owner = {"deeds": ["Electric Company"]}
    end = after(
        "1 rolls 1 2", "1 draws nearest_utility", "1 rolls 3 4", players=[{"square": 4}, owner]
    )
    assert (end.p1.square, end.p2.cash) == (12, 1570)


def test_doubles_in_the_utilitys_throw_earn_nothing():
    moves = TO_CHANCE, "1 draws nearest_utility", "1 rolls 2 2"
    assert after(*moves, players=[{}, {"deeds": ["Electric"]}]).turn == 2


def test_a_mortgaged_utility_needs_no_throw():
    owner = {"deeds": ["Electric Company"], "mortgaged": ["Electric Company"]}
    end = after(TO_CHANCE, "1 draws nearest_utility", players=[{}, owner])
    assert (end.p1.cash, end.next) == (1500, "seat 2 must throw the dice")


def test_back_three_from_36_draws_from_community_chest():
    end = after("1 rolls 1 2", "1 draws back_three", "1 draws bank_error", players=[ON_33])
    assert (end.p1.square, end.p1.cash) == (33, 1700)


def test_back_three_from_7_pays_income_tax():
    assert after(TO_CHANCE, "1 draws back_three").p1.cash == 1300


def test_passing_go_to_square_2_and_advancing_to_go_pays_400():
    assert after("1 rolls 1 2", "1 draws go", players=[{"square": 39}]).p1.cash == 1900


def test_the_jail_card_ends_a_turn_of_doubles():
    end = after(TO_CHEST, "1 draws jail")
    assert (end.p1.square, end.p1.jail_turns, end.p1.cash, end.turn) == (10, 0, 1500, 2)


@pytest.mark.parametrize(
    ("throw", "card", "cost"),
    [(TO_CHEST, "street_repairs", 350), (TO_CHANCE, "general_repairs", 275)],
)
def test_repairs_on_three_houses_and_two_hotels(throw, card, cost):
    houses = dict.fromkeys(BROWNS, 5) | dict.fromkeys(LIGHT_BLUES, 1)
    player = {"deeds": BROWNS + LIGHT_BLUES, "houses": houses}
    assert after(throw, f"1 draws {card}", players=[player]).p1.cash == 1500 - cost


def test_birthday_and_chairman_involve_only_live_players():
    players = [{}, {"bankrupt": True}]
    assert after(TO_CHEST, "1 draws birthday", players=players).cash == [1520, 0, 1490, 1490]
    assert after(TO_CHANCE, "1 draws chairman", players=players).cash == [1400, 0, 1550, 1550]


def test_a_jail_card_is_kept_and_is_out_of_its_deck():
    moves = TO_CHANCE, "1 draws jail_card", "2 rolls 3 4"
    assert after(*moves).p1.jail_cards == 1
    refused("seat 1 holds that card", *moves, "2 draws jail_card")


def test_a_card_must_be_of_the_right_deck():
    refused("unknown Chance card 'birthday'", TO_CHANCE, "1 draws birthday")


def test_a_shuffled_deck_goes_round_in_one_order():
    game = Game({"starting_cash": 10**6, "auctions": False, "max_rounds": 400}, seed=5)
    while not game.over:
        game.play("passes")
    lines = [line.split()[1:] for line in game.record()["moves"]]
    chest = {card.id for card in game.board.chest} - {card.id for card in game.board.chance}
    drawn = [words[1] for words in lines if words[0] == "draws" and words[1] in chest]
    assert set(drawn[: len(chest)]) == chest
    assert drawn[len(chest) :] == drawn[: -len(chest)]
