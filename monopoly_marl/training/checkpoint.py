"""A checkpoint: one safetensors file, which is replaced whole and holds no pickle."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from monopoly_marl.config.validation import validate
from monopoly_marl.models.tensor_files import check_version, read_tensors, write_tensors
from monopoly_marl.training.progress import Progress

VERSION = 1


@dataclass
class Checkpoint:
    config: dict[str, Any]
    progress: Progress
    weights: dict[str, Tensor]
    optimizer: dict[str, Tensor]


def write_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    tensors = {f"weights/{name}": value for name, value in checkpoint.weights.items()}
    tensors |= {f"optimizer/{name}": value for name, value in checkpoint.optimizer.items()}
    notes = {
        "format": "monopoly-marl checkpoint",
        "version": VERSION,
        "config": checkpoint.config,
        "progress": asdict(checkpoint.progress),
    }
    write_tensors(path, tensors, notes)


def read_checkpoint(path: Path) -> Checkpoint:
    tensors, notes = read_tensors(path)
    check_version(notes, "checkpoint", VERSION, path)
    parts: dict[str, dict[str, Tensor]] = {"weights": {}, "optimizer": {}}
    for key, value in tensors.items():
        part, _, name = key.partition("/")
        parts[part][name] = value
    return Checkpoint(notes["config"], validate(Progress, notes["progress"], str(path)), **parts)
