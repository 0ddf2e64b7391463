import pytest
from scenes import BROWNS, after, built, refused

MORTGAGED_BOARDWALK = {"deeds": ["Boardwalk"], "mortgaged": ["Boardwalk"]}
GIFT = "1 offers 2 Boardwalk for nothing", "2 accepts"


def test_deeds_cash_and_cards_change_hands_each_way():
    players = [{"deeds": BROWNS, "jail_cards": 1}, {"deeds": ["Boardwalk"]}]
    offer = "1 offers 2 Baltic + Med + jail card + $50 for Boardwalk + $20"
    end = after(offer, "2 accepts", players=players)
    assert (end.p1.deeds, end.p1.jail_cards, end.p1.cash) == (["Boardwalk"], 0, 1470)
    assert (end.p2.deeds, end.p2.jail_cards, end.p2.cash) == (BROWNS, 1, 1530)


@pytest.mark.parametrize("answer", [("2 rejects",), ()])
def test_a_rejected_or_unanswered_offer_changes_nothing(answer):
    end = after("1 offers 2 Baltic for $9", *answer, players=[{"deeds": BROWNS}])
    assert (end.p1.deeds, end.cash) == (BROWNS, [1500] * 4)


def test_the_visit_goes_on_after_the_answers():
    players = [{"deeds": ["Med"]}, {"deeds": ["Baltic"]}]
    end = after("1 offers 2 $90 for Baltic", "2 accepts", "1 builds Baltic", players=players)
    assert end.p1.houses == {"Baltic Avenue": 1}


def test_offers_go_to_several_at_once_and_a_deal_cancels_the_others_of_that_deed():
    offers = "1 offers 2 Baltic for $70", "1 offers 3 Baltic for $80"
    players = [{"deeds": BROWNS}]
    assert after(*offers, "2 rejects", "3 accepts", players=players).p1.cash == 1580
    refused("no chance", *offers, "2 accepts", "3 accepts", players=players)


def test_an_offer_lapses_when_its_cash_is_spent_on_another():
    offers = "1 offers 2 $1000 for nothing", "1 offers 3 $1000 for nothing"
    refused("no chance", *offers, "2 accepts", "3 accepts")


def test_a_player_holds_one_offer_at_a_time():
    refused("already holds", "1 offers 2 $1 for nothing", "1 offers 2 $2 for nothing")


def test_offers_in_a_turn_have_a_cap():
    offers = "1 offers 2 $1 for nothing", "2 rejects", "1 offers 2 $2 for nothing"
    refused("max_offers", *offers, rules={"max_offers": 1})


@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        ("2 Boardwalk for $1", "doesn't own"),
        ("2 $1 for Boardwalk", "hasn't what is asked"),
        ("2 $1501 for nothing", "hasn't the cash"),
        ("2 nothing for $1501", "hasn't what is asked"),
        ("2 jail card for $1", "hasn't the jail card"),
        ("2 nothing for nothing", "must hold something"),
        ("2 Med for $1", "must be sold first"),
        ("1 $1 for nothing", "another player"),
        ("3 $1 for nothing", "still in the game"),
        ("5 $1 for nothing", "still in the game"),
    ],
)
def test_an_offer_is_refused(offer, cause):
    refused(cause, f"1 offers {offer}", players=[built(BROWNS, 0, 1), {}, {"bankrupt": True}])


def test_a_received_mortgage_is_redeemed_at_once_for_220():
    end = after(*GIFT, "2 redeems Boardwalk", players=[MORTGAGED_BOARDWALK])
    assert (end.p2.cash, end.p2.mortgaged) == (1280, [])


def test_a_received_mortgage_left_costs_20_now_and_220_later():
    assert after(*GIFT, players=[MORTGAGED_BOARDWALK]).p2.cash == 1480
    assert (
        after(*GIFT, "2 passes", "2 redeems Boardwalk", players=[MORTGAGED_BOARDWALK]).p2.cash
        == 1260
    )


def test_each_received_mortgage_is_decided_by_itself():
    giver = {"deeds": ["Baltic", "Boardwalk"], "mortgaged": ["Baltic", "Boardwalk"]}
    moves = "1 offers 2 Baltic + Boardwalk for nothing", "2 accepts", "2 redeems Boardwalk"
    end = after(*moves, players=[giver])
    assert (end.p2.cash, end.p2.mortgaged) == (1500 - 220 - 3, ["Baltic Avenue"])


def test_interest_on_a_received_mortgage_is_a_debt_like_any_other():
    end = after(*GIFT, players=[MORTGAGED_BOARDWALK, {"cash": 0, "deeds": ["Reading"]}])
    assert end.next == "seat 2 owes $20 to the bank"
