import copy
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from scenes import BROWNS, table

from monopoly_marl import Game, IllegalMoveError, InputError, monopoly_v0


def play_randomly(game, moves, seed=0):
    chooser = random.Random(seed)
    for _ in range(moves):
        if game.over:
            break
        legal = game.legal_moves()
        game.play(
            legal[0]
            if chooser.random() < 0.1
            else chooser.choice(legal[:12] if chooser.random() < 0.8 else legal)
        )
    return game


def pass_for(game, moves):
    for _ in range(moves):
        game.play("passes")
    return game


@pytest.mark.parametrize("seats", [2, 4, 10])
def test_listed_moves_play_a_game_to_its_end(seats):
    game = play_randomly(Game({"max_rounds": 5, "dealt_deeds": 2}, seats, seed=seats), 100_000)
    assert (game.over, game.seat, game.legal_moves()) == (True, None, [])
    assert sorted(player.rank for player in game.players.values()) == list(range(1, seats + 1))
    assert game.player(game.winner).net_worth == max(p.net_worth for p in game.players.values())


def test_offers_are_listed_for_every_seat_and_each_is_legal():
    game = Game({"dealt_deeds": 2}, seats=10, seed=0)
    offers = [move for move in game.legal_moves() if move.startswith("offers")]
    assert {int(move.split()[1]) for move in offers} == set(range(2, 11))
    assert all(map(game.is_legal, offers))


def test_any_legal_offer_can_be_played_and_is_shown_to_its_holder():
    game = Game.load({"players": table({"deeds": BROWNS})})
    game.play("offers 3 Baltic + Med for $77")
    game.play("passes")
    assert (game.phase, game.seat, game.legal_moves()) == ("answer", 3, ["rejects", "accepts"])
    assert game.offer == (1, (BROWNS, 0, 0), ([], 77, 0))


def test_the_deed_and_the_debt_at_stake_are_shown():
    buying = Game.load({"moves": ["1 rolls 2 3"]})
    assert (buying.phase, buying.deed.name, buying.deed.price) == ("buy", "Reading Railroad", 200)
    owing = Game.load({"players": table({"cash": 5}), "moves": ["1 rolls 1 3"]})
    assert (owing.phase, owing.debt, owing.deed) == ("debt", 200, None)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("builds Baltic", "doesn't own"),
        ("buys", "before the throw"),
        ("rejects", "before the throw"),
        ("rolls 6 6", "by itself"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, cause):
    game = Game(seed=1)
    before = pickle.dumps(game)
    with pytest.raises(IllegalMoveError, match=cause):
        game.play(move)
    assert not game.is_legal(move)
    assert pickle.dumps(game) == before


@pytest.mark.parametrize(
    "duplicate",
    [Game.clone, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
)
def test_a_copy_is_independent_and_has_the_same_future(duplicate):
    game = play_randomly(Game(seed=2), 100)
    twin, before = duplicate(game), game.record()
    play_randomly(twin, 200)
    assert game.record() == before
    assert play_randomly(game, 200).record() == twin.record()


def test_a_saved_game_goes_on_as_it_would_have():
    game = play_randomly(
        Game.load({"seed": 8, "turn": 2, "players": table({"deeds": BROWNS})}), 150
    )
    game.save("game.yaml")
    assert play_randomly(Game.load("game.yaml"), 150).record() == play_randomly(game, 150).record()


def test_a_seed_gives_a_seat_the_same_dice_whatever_the_others_do():
    def throws(game):
        return [line for line in game.record()["moves"] if line.startswith("2 rolls")][:5]

    assert throws(pass_for(Game(seed=3), 400)) == throws(play_randomly(Game(seats=3, seed=3), 900))


def test_a_redrawn_copy_looks_the_same_but_has_another_future():
    game = pass_for(Game(seed=3), 30)
    redrawn = game.redrawn(seed=1)
    assert redrawn.players == game.players
    assert np.array_equal(redrawn.observe(), game.observe())
    assert pass_for(redrawn, 100).players != pass_for(game, 100).players
    with pytest.raises(InputError, match="no record"):
        redrawn.record()


def test_a_redrawn_copy_does_not_show_sealed_bids():
    def price(bid):
        game = Game.load({"moves": ["1 rolls 2 3", "1 declines", f"1 bids {bid}"]}).redrawn(seed=5)
        for move in ("bids 1500", "passes", "passes"):
            game.play(move)
        return game.player(2).cash

    assert price(7) == price(900)


def test_observations_are_those_of_the_environment():
    env, game = monopoly_v0.env(observation="compact"), Game(seed=6)
    env.reset(seed=6)
    while len(game.legal_moves()) == 1:
        game.play("passes")
    for seat in range(4):
        assert np.array_equal(
            game.observe(seat + 1, "compact"), env.observe(f"player_{seat}")["observation"]
        )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Game(seats=11), "2 to 10"),
        (lambda: Game(seed=-1), "a seed is"),
        (lambda: Game().player(0), "numbered from 1"),
        (lambda: Game().observe(1, "ful"), "did you mean 'full'"),
        (lambda: Game(seats=5).observe(), "up to 4 seats"),
        (lambda: Game().play(2916), "a move is a string"),
        (lambda: Game().save("."), "cannot write"),
        (lambda: Game.load(Path("absent.yaml")), "cannot read"),
    ],
)
def test_bad_arguments_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
