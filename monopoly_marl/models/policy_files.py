"""A saved policy: a folder of policy.json and weights.safetensors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor

from monopoly_marl.config.agent import InterfaceConfig, ModelConfig
from monopoly_marl.config.validation import plain, schema, validate
from monopoly_marl.errors import InputError
from monopoly_marl.files import make_folder, user_path, write_json, write_whole
from monopoly_marl.models.policy import Policy
from monopoly_marl.models.tensor_files import check_version, read_tensors, write_tensors

VERSION = 1
DESCRIPTION = "policy.json"
WEIGHTS = "weights.safetensors"


@schema
class _Description:
    format: str
    version: int
    algorithm: Literal["ppo"]
    interface: InterfaceConfig
    model: ModelConfig
    training: dict[str, Any]  # for people: how the policy was made


def save_policy(policy: Policy, folder: Path, training: Mapping[str, Any]) -> None:
    """The description goes last, so a folder that has one is whole."""
    description = _Description(
        format="monopoly-marl policy",
        version=VERSION,
        algorithm="ppo",
        interface=policy.interface.config,
        model=policy.model,
        training=dict(training),
    )
    make_folder(folder)
    write_tensors(folder / WEIGHTS, policy.network.state_dict())
    write_json(folder / DESCRIPTION, plain(description))


def copy_policy(source: Path, folder: Path) -> None:
    make_folder(folder)
    for name in (WEIGHTS, DESCRIPTION):
        write_whole(folder / name, (source / name).read_bytes())


def load_policy(folder: str | Path) -> Policy:
    """The policy in a folder, or in a run folder's policy/. Nothing is unpickled."""
    folder = user_path(folder)
    if (folder / "policy" / DESCRIPTION).is_file():
        folder /= "policy"
    path = folder / DESCRIPTION
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a policy folder: it has no {DESCRIPTION}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    check_version(content, "policy", VERSION, path)
    description = validate(_Description, content, str(path))
    with torch.random.fork_rng(devices=[]):  # leave the caller's random numbers as they were
        policy = Policy(description.interface, description.model)
    load_weights(policy, read_tensors(folder / WEIGHTS)[0], str(folder / WEIGHTS))
    return policy


def load_weights(policy: Policy, weights: Mapping[str, Tensor], source: str) -> None:
    needed = {name: list(tensor.shape) for name, tensor in policy.network.state_dict().items()}
    found = {name: list(tensor.shape) for name, tensor in weights.items()}
    for name in needed | found:
        if needed.get(name) != found.get(name):
            raise InputError(
                f"{source} doesn't fit the network: {name} is {found.get(name, 'absent')} there, "
                f"and {needed.get(name, 'absent')} in the network"
            )
    policy.network.load_state_dict(weights)
