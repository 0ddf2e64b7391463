"""Pieces of compiled work, side by side: on this machine's threads, or on a cluster's cores."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from monopoly_marl.cluster.local import count_cores
from monopoly_marl.config.resources import ResourcesConfig

Piece = Callable[[], Any]


@dataclass(frozen=True)
class Workers:
    width: int
    run: Callable[[Sequence[Piece]], list[Any]]  # gives the results in order


@contextlib.contextmanager
def open_workers(resources: ResourcesConfig, parallel: int | None) -> Iterator[Workers]:
    """Large kernels let go of Python's lock, so one machine needs no Ray and no processes."""
    if resources.address is None:
        width = parallel or count_cores()
        threads = ThreadPoolExecutor(width)
        try:
            yield Workers(width, lambda pieces: list(threads.map(lambda work: work(), pieces)))
        finally:
            threads.shutdown(cancel_futures=True)
        return

    from monopoly_marl.cluster.pool import open_pool, run_all

    def on_ray(pieces: Sequence[Piece]) -> list[Any]:
        results = dict(run_all(pieces, resources, width))
        return [results[place] for place in range(len(pieces))]

    with open_pool(resources, parallel, most=1) as width:
        yield Workers(width, on_ray)
