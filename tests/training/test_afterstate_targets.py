"""The afterstate algorithms' returns, advantages and losses, against figures worked by hand."""

import math

import numpy as np
import pytest
import torch

from monopoly_marl.afterstates.actor import AT
from monopoly_marl.afterstates.decision import Answer, Choice
from monopoly_marl.afterstates.positions import Head, Position
from monopoly_marl.league.matchmaking import MatchmakingPlan
from monopoly_marl.training.algorithms.afterstate_dqn import lambda_returns, value_loss
from monopoly_marl.training.algorithms.afterstate_ppo import (
    actor_loss,
    choice_advantages,
    offers_ahead,
)
from monopoly_marl.training.assembly import new_algorithm
from monopoly_marl.training.sampling.batches import Episodes, ModuleID
from monopoly_marl.training.sampling.roster import Roster

THROW, OPEN = Head


def two_seats(chances):
    return np.array([[first, 1 - first, 0, 0] for first in chances], np.float32)


def episodes(heads, values, results, ends=None, explored=(), truncated=False, choices=()):
    """Two-seat games, by the first seat's chances. A choice is (game, seat, next step, chance)."""
    positions, made = Position.array(len(heads)), Choice.array(len(choices))
    positions["head"] = heads
    games, *columns = np.array(choices).reshape(-1, 4).T
    made["seat"], made["next_step"], made["baseline"] = columns
    return Episodes(
        positions, two_seats(values), np.zeros((len(heads), 4), np.float32),
        np.isin(np.arange(len(heads)), explored), np.array(ends or [len(heads)]),
        two_seats(results), np.full(len(results), truncated), *np.zeros((2, len(results)), bool),
        made, games.astype(int),
    )  # fmt: skip


def test_a_return_blends_the_next_value_with_the_next_return_at_each_throw():
    returns = lambda_returns(episodes([THROW] * 3, [0.5, 0.4, 0.8], [1]), 0.5)
    assert returns == pytest.approx(two_seats([0.65, 0.9, 1]))


def test_a_position_between_throws_passes_the_return_on_whole():
    returns = lambda_returns(episodes([THROW, OPEN, THROW], [0.5, 0.1, 0.8], [1]), 0.5)
    assert returns[:, 0] == pytest.approx([0.9, 0.9, 1])


def test_nothing_passes_back_through_a_random_move_or_from_the_next_game():
    games = episodes(
        [THROW, OPEN, THROW, THROW], [0.5, 0.3, 0.8, 0.6], [1, 0], [3, 4], explored=[1]
    )
    assert lambda_returns(games, 1)[[0, 2, 3], 0] == pytest.approx([0.3, 1, 0])


def test_luck_comes_out_of_its_own_return_and_fades_from_those_before():
    games = episodes([THROW] * 3, [0.5, 0.4, 0.8], [1])
    games.luck[1, 0] = 0.4
    assert lambda_returns(games, 0.5)[:, 0] == pytest.approx([0.45, 0.5, 1])


def test_a_choice_pays_for_the_offers_that_its_seat_goes_on_to_make_in_that_haggle():
    choices = [(0, 0, 1, 0), (0, 1, 1, 0), (0, 0, 1, 0), (0, 0, 1, 0), (0, 0, 2, 0)]
    games = episodes([THROW] * 3, [0.5] * 3, [1], choices=choices)
    games.choices["answer"][[0, 2, 4]] = Answer.REJECTED, Answer.REJECTED, Answer.ACCEPTED
    assert offers_ahead(games).tolist() == [2, 0, 1, 0, 1]


@pytest.mark.parametrize(("learn_from", "samples"), [("all", 3), ("league", 1)])
def test_values_need_not_be_learned_from_games_with_a_bot(train_config, learn_from, samples):
    config = train_config("experiment=afterstate_dqn", f"algorithm.learn_from={learn_from}")
    games = episodes([OPEN] * 3, [0.5] * 3, [1, 0], [2, 3])
    games.has_bots[0] = True
    batch = new_algorithm(config).targets(games, np.random.default_rng(0))["network"]
    assert batch["target"][:, 0].tolist() == [1, 1, 0][-samples:]


def test_values_are_not_learned_from_games_with_a_pushover(train_config):
    games = episodes([OPEN] * 3, [0.5] * 3, [1, 0], [2, 3])
    games.has_pushover[0] = True
    algorithm = new_algorithm(train_config("experiment=afterstate_dqn"))
    assert algorithm.targets(games, np.random.default_rng(0))["network"]["target"][:, 0] == [0]


def test_a_truncated_game_ends_half_on_its_result():
    returns = lambda_returns(episodes([THROW] * 2, [0.5, 0.6], [1], truncated=True), 1)
    assert returns[:, 0] == pytest.approx([0.8, 0.8])


def test_an_advantage_is_the_seats_return_less_its_chance_before():
    choices = [(0, 0, 1, 0.45), (0, 1, 2, 0.5), (0, 0, 3, 0.75), (1, 0, 3, 0.5)]
    games = episodes([THROW] * 4, [0.5, 0.4, 0.8, 0.6], [1, 0], [3, 4], choices=choices)
    assert choice_advantages(games, 0.5) == pytest.approx([0.2, -0.4, 0.25, -0.2])


def test_the_value_loss_is_cross_entropy():
    logits, target = torch.tensor([[math.log(3), 0, -1e4, -1e4]]), torch.tensor(two_seats([0.6]))
    assert value_loss(logits, target)[0] == pytest.approx(
        -0.6 * math.log(0.75) - 0.4 * math.log(0.25)
    )


def test_the_clipped_loss_gives_no_gradient_past_the_clip():
    logits = torch.tensor([[0, 0, -math.inf]] * 3, requires_grad=True)
    old, advantage = torch.tensor([0.25, 0.25, 0.5]), torch.tensor([1.0, -1.0, 3.0])
    batch = {"chosen": torch.zeros(3), "probability": old, "advantage": advantage}
    loss, metrics = actor_loss(logits, batch, clip=0.2, bonus=0.1)
    assert loss.item() == pytest.approx(-(1.2 - 2 + 3) / 3 - 0.1 * math.log(2))
    assert metrics["ppo/clip_fraction"] == pytest.approx(2 / 3)
    loss.backward()
    assert logits.grad[:, 0].tolist() == pytest.approx([0, 1 / 3, -0.5], abs=1e-6)


def test_the_kernels_actor_gives_the_probabilities_that_torch_does(
    train_config, make_policy, make_sampler
):
    keys = "experiment=afterstate_ppo", "rules.max_rounds=15", "rules.dealt_deeds=4"
    keys += "model.bargaining.margin=0.01", "model.bargaining.cost=0.003"
    policy = make_policy(*keys)
    sampler = make_sampler(train_config(*keys), policy, games=4, batch=400)
    sampler.roster.plan = MatchmakingPlan(
        {"main": 1}, {"main": {"main": 0.5, "bargainers": 0.5}}, 1
    )
    choices = sampler.sample()[0][ModuleID("main", "actor")]
    batch = {key: torch.tensor(rows) for key, rows in choices.items()}
    chances = (batch["prior"] + policy.actor(batch["features"])).softmax(-1).detach()
    expected = chances.gather(1, batch["chosen"].long()[:, None])[:, 0]
    assert batch["probability"] == pytest.approx(expected, abs=1e-4)
    assert (chances - batch["prior"].softmax(-1)).abs().max() > 0.05
    assert (batch["chosen"] == 0).numpy().mean() == pytest.approx(
        chances[:, 0].mean().item(), abs=0.08
    )


def test_the_kernels_answer_model_gives_the_chances_that_torch_does(
    train_config, make_policy, make_sampler
):
    keys = "experiment=afterstate_ppo", "opponents=self_play", "rules.max_rounds=15"
    keys += "rules.dealt_deeds=4", "algorithm.optimism=0", "model.bargaining.cost=0.003"
    policy = make_policy(*keys)
    sampler = make_sampler(train_config(*keys), policy, games=4, batch=400)
    sampler.roster.plan = MatchmakingPlan({"main": 1}, {"main": {"main": 1}}, 1)
    batches = sampler.sample()[0]
    seen = batches[ModuleID("main", "actor")]["features"]
    offers = seen[seen[..., AT.acceptance] > 0]
    expected = policy.answer_model(torch.tensor(offers[:, : AT.is_answer])).sigmoid().detach()
    assert expected.std() > 0.01
    assert offers[:, AT.acceptance] / 2 == pytest.approx(expected.numpy(), abs=1e-4)
    assert 0 < batches[ModuleID("main", "answer_model")]["accepted"].mean() < 1


def test_pushovers_take_their_share_of_the_bargainers_seats(train_config, make_policy):
    keys = "experiment=afterstate_ppo", "opponents.league.bargainers.pushovers.share=0.2"
    roster = Roster(train_config(*keys), [make_policy(*keys)], stream=())
    roster.plan = MatchmakingPlan({"main": 1}, {"main": {"bargainers": 1}}, 1)
    lineups = roster.draw_games(2000)[1]
    others = lineups[lineups != 0]
    assert np.isin(others, list(roster.pushovers)).mean() == pytest.approx(0.2, rel=0.1)
    assert set(others) == {*roster.bargainers, *roster.pushovers}


def test_pushovers_show_the_answer_model_more_offers_that_are_accepted(
    train_config, make_policy, make_sampler
):
    keys = "experiment=afterstate_ppo", "rules.max_rounds=15", "rules.dealt_deeds=4"
    keys += "model.bargaining.margin=0.01", "model.bargaining.cost=0.003"
    policy, accepted = make_policy(*keys), []
    for share in (0, 0.8):
        config = train_config(*keys, f"opponents.league.bargainers.pushovers.share={share}")
        sampler = make_sampler(config, policy, games=4, batch=400)
        sampler.roster.plan = MatchmakingPlan({"main": 1}, {"main": {"bargainers": 1}}, 1)
        accepted.append(sampler.sample()[0][ModuleID("main", "answer_model")]["accepted"].mean())
    assert accepted[1] > 3 * accepted[0] > 0
