"""The smallest training runs that still do everything."""

import json
from pathlib import Path

TINY = (
    "algorithm.batch=256", "algorithm.minibatch=128", "rules.max_rounds=6", "rules.dealt_deeds=2",
    "evaluation.times=2", "evaluation.games=8", "evaluation.final_games=8", "log_seconds=0",
)  # fmt: skip

LEAGUE = (
    "opponents=league", "evaluation.ladder_games=16", "opponents.league.pool=4",
    "opponents.league.snapshot_samples=512", "opponents.league.exploiter_samples=128",
    "opponents.league.main_exploiters.tables=0.3", "opponents.league.league_exploiters.tables=0.2",
    "rules.max_rounds=2",
)  # fmt: skip

PLUGINS = """
import torch
from monopoly_marl import Features, Reward

class Net(torch.nn.Module):
    def __init__(self, inputs, outputs, width):
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(inputs, width), torch.nn.Tanh(), torch.nn.Dropout(0.5),
            torch.nn.Linear(width, outputs + 1)
        )
    def forward(self, observation):
        out = self.layers(observation)
        return out[:, 1:], out[:, 0]

class Misshapen(Net):
    def forward(self, observation):
        return self.layers(observation)

class ForPassing(Reward):
    def __init__(self, pay):
        self.pay = pay
    def __call__(self, before, action, after):
        return -self.pay * ((action != 2916) & (action != 2917))

class Spoiling(ForPassing):
    calls = 0
    def __call__(self, before, action, after):
        self.calls += 1
        return action * (0 if self.calls < 80 else float("nan"))

class Lead(Features):
    size = 1
    def __call__(self, view):
        return (view["net_worth"][:, :1] - view["net_worth"][:, 1:].max(1, keepdims=True)) / 1000

def idler(game):
    return "passes" if game.is_legal("passes") else game.legal_moves()[0]
"""
WITH_PLUGINS = (
    "model.network._target_=my_parts.Net", "model.network.width=16",
    "features._target_=my_parts.Lead",
    "reward._target_=my_parts.ForPassing", "reward.pay=1",
)  # fmt: skip


def result(run="run"):
    return json.loads(Path(run, "result.json").read_text())


def metrics(run="run"):
    return [json.loads(line) for line in Path(run, "metrics.jsonl").read_text().split("\n")[:-1]]


def last_weights(run="run"):
    return (max(Path(run, "snapshots").iterdir()) / "weights.safetensors").read_bytes()
