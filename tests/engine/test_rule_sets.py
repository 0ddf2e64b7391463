import pytest
from scenes import BROWNS, DARK_BLUES, RAILROADS, after, built, hoarder, refused

from monopoly_marl import Game


class TestBonjour2022:
    def after(self, *moves, **keys):
        return after(*moves, rules="bonjour2022", **keys)

    def test_doubles_mean_nothing(self):
        assert self.after("1 rolls 5 5").turn == 2

    def test_jail_is_one_missed_turn(self):
        end = self.after(players=[{"jail_turns": 0}])
        assert (end.turn, end.p1.jail_turns, end.p1.square, end.p1.cash) == (2, None, 10, 1500)

    def test_the_fine_buys_this_turns_throw(self):
        end = self.after("1 pays fine", "1 rolls 4 6", players=[{"jail_turns": 0}])
        assert (end.p1.square, end.p1.cash) == (20, 1450)

    def test_a_jail_card_that_is_held_is_drawn_as_a_blank(self):
        end = self.after("1 rolls 3 4", "1 draws jail_card", players=[{}, {"jail_cards": 1}])
        assert (end.p1.jail_cards, end.p2.jail_cards) == (0, 1)

    def test_mortgaged_deeds_are_not_traded(self):
        players = [{"deeds": BROWNS, "mortgaged": ["Baltic"]}]
        refused(
            "only unmortgaged", "1 offers 2 Baltic for $1", players=players, rules="bonjour2022"
        )

    def test_the_bank_buys_deeds_at_half_price(self):
        end = self.after("1 sells Boardwalk", players=[{"deeds": DARK_BLUES}])
        assert (end.p1.cash, end.p1.deeds) == (1700, ["Park Place"])

    def test_the_creditor_is_paid_in_full_and_the_deeds_go_back_unauctioned(self):
        players = [{"cash": 5, "square": 36, "deeds": BROWNS}, built(DARK_BLUES, 5)]
        end = self.after("1 rolls 1 2", players=players)
        assert (end.p2.cash, end.p2.deeds) == (3500, DARK_BLUES)
        refused("no chance", "1 rolls 1 2", "2 bids 5", players=players, rules="bonjour2022")


class TestFrayn2005:
    def test_the_board_is_londons(self):
        end = after("1 rolls 3 4", "1 draws mayfair", "1 buys", rules="frayn2005")
        assert (end.p1.deeds, end.p1.cash) == (["Mayfair"], 1100)

    def test_there_are_no_auctions(self):
        refused("no chance", "1 rolls 2 3", "1 declines", "2 bids 9", rules="frayn2005")

    def test_every_street_can_hold_four_houses_or_a_hotel(self):
        streets = [street.name for street in Game("frayn2005").board.streets]
        for level in (4, 5):
            assert len(after(players=[built(streets, level)], rules="frayn2005").p1.houses) == 22

    def test_a_bankrupts_deeds_go_to_the_bank_and_the_cash_to_the_creditor(self):
        players = [
            {"cash": 5, "square": 36, "deeds": ["Strand"]},
            built(["Park Lane", "Mayfair"], 5),
        ]
        end = after("1 rolls 1 2", players=players, rules="frayn2005")
        assert (end.p2.cash, end.p2.deeds) == (1505, ["Park Lane", "Mayfair"])


class TestZou2020:
    def test_sets_raise_no_rent(self):
        players = [{}, {"deeds": BROWNS + RAILROADS}]
        assert after("1 rolls 1 2", players=players, rules="zou2020").p2.cash == 1504
        assert after("1 rolls 2 3", players=players, rules="zou2020").p2.cash == 1525

    def test_one_building_on_landing_and_no_set_needed(self):
        keys = {"players": [built(["Baltic"], 2)], "rules": "zou2020"}
        assert after("1 rolls 1 2", "1 builds Baltic", **keys).p1.houses == {"Baltic Avenue": 3}
        refused("just landed on", "1 builds Baltic", **keys)
        refused("just landed on", "1 rolls 1 2", "1 builds Baltic", "1 builds Baltic", **keys)
        refused("just landed on", "1 rolls 1 2", "1 passes", "1 builds Baltic", **keys)

    def test_deeds_sell_to_players_at_price_or_to_the_bank_at_90_percent(self):
        keys = {"players": [{"deeds": ["Boardwalk"]}], "rules": "zou2020"}
        assert after("1 offers 2 Boardwalk for $400", "2 accepts", **keys).p1.cash == 1900
        assert after("1 sells Boardwalk", **keys).p1.cash == 1860
        refused("printed price", "1 offers 2 Boardwalk for $401", **keys)
        refused("no mortgages", "1 mortgages Boardwalk", **keys)

    def test_cash_and_property_are_taxed_at_go(self):
        players = [built(["Boardwalk"], 1, cash=1000, square=35)]
        end = after("1 rolls 2 3", players=players, rules={"name": "zou2020", "property_tax": 0.05})
        assert end.p1.cash == 1000 - 100 - 30 + 200


class TestFriedman2009:
    def test_two_play_with_no_extra_throw_and_no_trades(self):
        assert len(Game("friedman2009").players) == 2
        assert after("1 rolls 5 5", rules="friedman2009", seats=2).turn == 2
        refused("no trading", "1 offers 2 $1 for nothing", rules="friedman2009", seats=2)

    def test_doubles_still_open_the_jail(self):
        end = after("1 rolls 5 5", players=[{"jail_turns": 0}], rules="friedman2009", seats=2)
        assert end.p1.square == 20

    def test_a_jail_card_is_sold_for_50(self):
        end = after("1 rolls 3 4", "1 draws jail_card", rules="friedman2009", seats=2)
        assert (end.p1.cash, end.p1.jail_cards) == (1550, 0)


def test_the_pot_gathers_taxes_fines_and_card_fees_for_free_parking():
    moves = "1 rolls 1 3", "2 rolls 3 4", "2 draws speeding", "3 pays fine", "3 rolls 1 2", "3 buys"
    keys = {"players": [{}, {}, {"jail_turns": 0}, {"square": 10}], "rules": {"parking_pot": True}}
    assert after(*moves, **keys).pot == 265
    end = after(*moves, "4 rolls 4 6", **keys)
    assert (end.pot, end.p4.cash) == (0, 1765)


@pytest.mark.parametrize(("seats", "each"), [(4, 3), (10, 2)])
def test_deeds_are_dealt_free_as_far_as_they_go_round(seats, each):
    game = Game({"dealt_deeds": 3}, seats, seed=1)
    assert [(len(p.deeds), p.cash) for p in game.players.values()] == [(each, 1500)] * seats
    assert game.player(1).deeds != Game({"dealt_deeds": 3}, seats, seed=2).player(1).deeds


def test_salary_and_starting_cash_are_switches():
    rules = {"name": "official", "salary": 0, "starting_cash": "$2,000"}
    assert after("1 rolls 2 3", players=[{"square": 35}], rules=rules).cash == [2000] * 4


def test_without_auctions_a_scarce_house_goes_to_who_asks():
    players = [{"deeds": BROWNS}, {"deeds": DARK_BLUES}, hoarder(31)]
    assert after("1 builds Baltic", players=players, rules={"auctions": False}).p1.cash == 1450
