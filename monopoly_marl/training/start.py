"""The state that a run starts from: its checkpoint, a saved policy, or fresh weights."""

import psutil
import torch

from monopoly_marl.arena.players import is_policy_name
from monopoly_marl.config.algorithms import DQNConfig
from monopoly_marl.config.train import TrainConfig
from monopoly_marl.config.validation import plain
from monopoly_marl.errors import InputError
from monopoly_marl.models.policy import Policy
from monopoly_marl.models.policy_files import build_policy, load_policy, load_weights
from monopoly_marl.training.checkpoint import Checkpoint, read_checkpoint
from monopoly_marl.training.progress import Progress
from monopoly_marl.training.run_folder import RunFolder
from monopoly_marl.training.sampler import Sampler


def starting_point(folder: RunFolder) -> tuple[Policy, Checkpoint]:
    config = folder.config
    if folder.checkpoint.exists():
        checkpoint = read_checkpoint(folder.checkpoint)
        folder.check_config(checkpoint.config)
        policy = build_policy(config.interface, config.model, config.algorithm.name)
        load_weights(policy, checkpoint.weights, str(folder.checkpoint))
        return policy, checkpoint
    policy = fresh_policy(config)
    return policy, Checkpoint(plain(config), Progress(), policy.state_dict(), {})


def fresh_policy(config: TrainConfig) -> Policy:
    torch.manual_seed(config.seed)
    policy = build_policy(config.interface, config.model, config.algorithm.name)
    if config.init_from is not None:
        _take_weights(policy, load_policy(config.init_from), config.init_from)
    return policy


def rehearse(config: TrainConfig, policy: Policy) -> None:
    """Sample a little here, before Ray starts.

    A mistake in a user's reward or features is then one clear line rather than an actor's
    traceback, and the kernels are compiled once rather than by every actor.
    """
    others = [name for name in config.opponents.bots if is_policy_name(name)]
    if others and config.sampler == "pettingzoo":
        raise InputError(
            f"sampler=pettingzoo seats no policies, such as {others[0]}; use sampler=batched"
        )
    batch, _ = Sampler(config, policy, games=8, batch=64, stream=()).sample(epsilon=0.5)
    if isinstance(config.algorithm, DQNConfig):
        buffers = (1 + config.hybrid.learned) * len(config.opponents.learners)
        row = sum(column[0].nbytes for column in batch.values())
        needed, memory = buffers * row * config.algorithm.replay, psutil.virtual_memory().total
        if needed > memory:
            raise InputError(
                f"algorithm.replay would take {needed / 2**30:,.0f} GiB, and this machine has "
                f"{memory / 2**30:.0f}"
            )


def _take_weights(policy: Policy, saved: Policy, source: str) -> None:
    """Hybrid rules may differ: they change which decisions come, not what the weights mean."""
    ours, theirs = policy.interface.config, saved.interface.config
    for key, wanted, found in (
        ("observation", ours.observation, theirs.observation),
        ("features", ours.features, theirs.features),
        ("actions", ours.actions, theirs.actions),
        ("algorithm", policy.algorithm, saved.algorithm),
        ("model.head", policy.model.head, saved.model.head),
    ):
        if wanted != found:
            raise InputError(f"init_from: {source} has {key}={found}, but this run has {wanted}")
    weights = saved.network.state_dict(prefix="network.")
    if policy.rare_network is not None:
        rare = saved.network if saved.rare_network is None else saved.rare_network
        weights |= rare.state_dict(prefix="rare_network.")
    load_weights(policy, weights, f"init_from: {source}")
