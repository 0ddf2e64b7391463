"""What an update costs on three nodes with 64 stand-in runners, and from that, a projection.

    python benchmarks/scaling.py [--gigabits 25]

It needs root, since the nodes are network namespaces. The head has the driver alone, so the bytes
on its link are the most that the driver can have handled.

In the projection, each runner and each learner has a core, and the driver one more. Runners,
learners and the driver work at the same time, so an update takes as long as the slowest of the
three. Ray's own work on a reply is charged to its runner. Gradients go round a ring, in which each
learner adds what two were measured to take. Nodes have 64 cores, and there are no stragglers.
"""

import argparse
import contextlib
import json
import os
import secrets
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from watched_run import ROOT, watch_run

sys.path.append(str(ROOT / "tests"))
from lab import COMMAND, hosts, wait_until

HEAD = "10.99.0.1:6379"
STAND_INS = 64
EXCHANGES = 6  # of gradients, in an update: the critic's, the actor's and the answers'
CORES_IN_A_NODE = 64
SIZES = (8, 16, 32, 64, 128, 256, 500)
SHARES = [round(2 ** (eighths / 8)) for eighths in range(8 * 8, 17 * 8)]
EFFICIENCY = 0.7  # each row has the smallest batch that reaches this


@dataclass(frozen=True)
class Costs:
    """CPU seconds, unless named otherwise."""

    alone: float  # for a sample, in one process that plays and learns
    playing: float  # for a sample, on a runner
    asking: float  # for a request, on a runner, and in Ray
    moving: float  # for a sample, in Ray
    learning: float  # for a sample
    reading: float  # for a reply, in a learner
    driving: float  # for a reply, in the driver
    exchange: float  # wall seconds, for two learners to average a gradient
    sample_bytes: float

    def update_seconds(self, runners: int, learners: int, share: int, link: float) -> float:
        runner = self.asking + share * (self.playing + self.moving)
        replies = runners / learners
        learner = replies * (self.reading + share * self.learning)
        learner += EXCHANGES * self.exchange * (learners - 1)
        network = replies * min(learners, CORES_IN_A_NODE) * share * self.sample_bytes / link
        return max(runner, learner, runners * self.driving, network)


def run_stand_ins() -> list[dict[str, float]]:
    """Start three nodes, run `stand_ins.py` on the head, and return what it found."""
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    roles = ("cpus=0",), (f"head={HEAD}", "cpus=1"), (f"head={HEAD}", "cpus=1")
    with tempfile.TemporaryDirectory() as lab, contextlib.chdir(lab), hosts(3, Path(lab)) as nodes:
        for node, role in zip(nodes, roles, strict=True):
            started, log = node.start(*COMMAND, "node", *role, log=node.name), Path(node.name)
            wait_until(lambda log=log: "This node is up" in log.read_text(), node.name, started)
        script, joined = ROOT / "benchmarks" / "stand_ins.py", f"resources.address={HEAD}"
        if nodes[0].start(sys.executable, script, joined, log="driver").wait():
            raise SystemExit(Path("driver").read_text())
        return json.loads(Path("costs.json").read_bytes())


def fit_costs(updates: list[dict[str, float]]) -> Costs:
    """Split the measured costs into a part for each reply and a part for each sample."""

    def line(key: str) -> tuple[float, float]:
        slope, start = np.polyfit(*zip(*((u["samples"], u[key]) for u in updates), strict=True), 1)
        return max(0, start) / STAND_INS, max(0, slope)

    keys = "experiment=afterstate_ppo", "minutes=0.5"
    alone = 1 / watch_run(*keys, "resources=debug").speed()
    # Real runners' time, at two sizes of reply, from a run whose learner does next to nothing.
    idle = *keys, "resources=debug", "algorithm.replay_ratio=1e-9", "algorithm.actor_batch=1000000"
    small, large = (1 / watch_run(*idle, f"algorithm.batch={size}").speed() for size in (512, 8192))
    request = max(0, small - large) / (1 / 512 - 1 / 8192)
    (in_ray, moving), (reading, learning) = line("ray"), line("learners")
    return Costs(
        alone=alone,
        playing=large - request / 8192,
        asking=request + in_ray,
        moving=moving,
        learning=learning,
        reading=reading,
        driving=max(update["driver"] for update in updates) / STAND_INS,
        exchange=min(update["exchange"] for update in updates),
        sample_bytes=updates[-1]["sample_bytes"] / updates[-1]["samples"],
    )


def print_projection(costs: Costs, link: float) -> None:
    print("\nA projection:\n cores  runners  learners      batch  samples/s  efficiency")
    for cores in SIZES:
        for share in SHARES:
            speed, learners = max(
                (
                    (runners := cores - 1 - n)
                    * share
                    / costs.update_seconds(runners, n, share, link),
                    n,
                )
                for n in range(1, cores - 1)
            )
            if (efficiency := speed * costs.alone / cores) >= EFFICIENCY:
                break
        runners = cores - 1 - learners
        cells = f"{round(runners * share, -3):11,}{round(speed, -4):11,.0f}{efficiency:12.0%}"
        print(f"{cores:6}{runners:9}{learners:10}{cells}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabits", type=float, default=25, help="a second, on each node's link")
    link = parser.parse_args().gigabits * 1e9 / 8
    updates = run_stand_ins()
    print("An update: samples, their MB; the driver's ms and MB; the learners' ms; Ray's ms; lag")
    for update in updates:
        print(
            "{samples:8,.0f}{:8.1f}{:8.1f}{:8.2f}{:8.0f}{:8.0f}{lag:6.1f}".format(
                update["sample_bytes"] / 1e6, 1e3 * update["driver"], update["bytes"] / 1e6,
                1e3 * update["learners"], 1e3 * update["ray"], **update,
            ),
            flush=True,
        )  # fmt: skip
    costs = fit_costs(updates)
    times = {name: value for name, value in vars(costs).items() if name != "sample_bytes"}
    print("In microseconds:", ", ".join(f"{name} {1e6 * s:.1f}" for name, s in times.items()))
    print_projection(costs, link)


if __name__ == "__main__":
    main()
