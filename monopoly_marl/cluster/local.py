"""Ray on this machine, talking to nothing but loopback.

By default Ray reports usage, finds its own address by probing a public DNS server, and asks the
cloud metadata addresses where it runs. `confine_ray` must be called before Ray is imported, since
Ray reads these settings at import.
"""

import contextlib
import logging
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps the node on 127.0.0.1
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # a stray call must fail, not start Ray with its defaults
    "RAY_AUTH_MODE": "token",
}
# A batch is some 15 MB, and few are alive at once. Ray's default is 30% of all memory.
_LEAST_STORE_BYTES = 512 * 1024**2


def confine_ray() -> None:
    confined = all(os.environ.get(name) == value for name, value in _SETTINGS.items())
    if "ray" in sys.modules and not confined:
        raise RuntimeError("Ray was imported before confine_ray(), so its defaults are in force")
    os.environ.update(_SETTINGS)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))


def count_cores() -> int:
    """The cores that this process may use, within its affinity and its container's limit."""
    confine_ray()
    from ray._private.utils import get_num_cpus

    os.environ.setdefault("RAY_DISABLE_DOCKER_CPU_WARNING", "1")
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(allowed or 1, int(get_num_cpus())))


@contextlib.contextmanager
def local_ray(actors: int, store_bytes: int = 0) -> Iterator[None]:
    """A private Ray with room for some one-core actors. With none, no process is started."""
    confine_ray()
    import ray
    from ray._private.node import Node

    if actors == 0:
        # RLlib puts its config in the object store for actors to read, even when there are none.
        with mock.patch.object(ray, "put", lambda value: value):
            yield
        return

    # Under /tmp, not TMPDIR: Ray's sockets go in it, and a socket's path must be short.
    folder = tempfile.mkdtemp(prefix="ray-", dir="/tmp" if Path("/tmp").is_dir() else None)
    # Actors must be able to import whatever this process can, a user's own files included.
    path = {"PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)}
    try:
        # The API server asks for cloud metadata even with the dashboard and statistics off.
        with mock.patch.object(Node, "start_api_server"), mock.patch.dict(os.environ, path):
            ray.init(
                address="local",
                num_cpus=actors,
                num_gpus=0,
                resources={"TPU": 0},  # left to count them itself, Ray asks Google's metadata
                object_store_memory=max(_LEAST_STORE_BYTES, store_bytes),
                include_dashboard=False,
                logging_level=logging.ERROR,
                _temp_dir=folder,
                _system_config={"enable_metrics_collection": False},
            )
        yield
    finally:
        ray.shutdown()
        shutil.rmtree(folder, ignore_errors=True)
