"""What a run was made with: the command, the commit, the versions and the hardware."""

import json
import platform
import subprocess
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from monopoly_marl.cluster.local import count_cores
from monopoly_marl.files import write_json
from monopoly_marl.training.job import Job

_LIBRARIES = (
    "monopoly-marl",
    "ray",
    "torch",
    "numba",
    "numpy",
    "pettingzoo",
    "hydra-core",
    "wandb",
)
_FORMAT = "monopoly-marl run"
_CHECKOUT = Path(__file__).resolve().parents[2]


def read_starts(path: Path) -> list[dict[str, Any]]:
    """The starts recorded in a file; none if it isn't one of ours."""
    try:
        content = json.loads(path.read_bytes())
        return content["starts"] if content["format"] == _FORMAT else []
    except (OSError, ValueError, LookupError, TypeError):
        return []


def record_start(path: Path, job: Job) -> None:
    """Add this start to the run's list of them: a resume may use other code or another machine."""
    start = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": sys.argv[1:],
        "first_iteration": job.first_iteration,
        "commit": _commit(),
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "hardware": describe_hardware(),
        "runners": job.runners,
        "learner_threads": job.learner_threads,
        "envs_per_runner": job.envs_per_runner,
    }
    write_json(path, {"format": _FORMAT, "version": 1, "starts": [*read_starts(path), start]})


def describe_hardware() -> dict[str, Any]:
    import torch

    return {
        "system": platform.platform(),
        "processor": _processor(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "cores": count_cores(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30, 1),
        "gpus": [torch.cuda.get_device_name(gpu) for gpu in range(torch.cuda.device_count())],
    }


def _processor() -> str:
    from llvmlite.binding import get_host_cpu_name

    return f"{platform.machine()} {get_host_cpu_name()}"


def _commit() -> str | None:
    """The checkout's commit, marked if files differ from it. An installed package has none."""
    if not (_CHECKOUT / ".git").exists():
        return None
    command = ["git", "-C", str(_CHECKOUT), "describe", "--always", "--dirty", "--abbrev=40"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
