"""How long the page waits for the other players, through a real `serve` on loopback.

    python benchmarks/page_latency.py [--games 3] [PLAYER ...]

One person, who makes the first move on offer, plays three of each player. A request makes that
move, if there is one, and then the others' moves up to the end of a turn. It needs httpx.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import httpx
import numpy as np


def waits(client: httpx.Client, player: str, seed: int) -> Iterator[float]:
    game = client.post("api/games", json={"players": [None] + [player] * 3, "seed": seed}).json()
    while not game["over"]:
        move = game["decision"] and game["decision"]["moves"][0]["words"]
        started, turn = time.monotonic(), {"step": game["step"], "move": move}
        game = client.post(f"api/games/{game['id']}/moves", json=turn).json()
        yield 1000 * (time.monotonic() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3)
    parser.add_argument("players", nargs="*", default=["champion", "lookahead", "valuation"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "monopoly_marl", "serve", "port=0"]
        server = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        try:
            url = next(iter(server.stdout or ())).split()[1]
            client = httpx.Client(base_url=url, trust_env=False)
            print(f"{'Milliseconds':14}{'requests':>10}{'median':>10}{'99%':>10}{'most':>10}")
            for player in arguments.players:
                times = [
                    ms for seed in range(arguments.games) for ms in waits(client, player, seed)
                ]
                figures = "".join(f"{ms:10.1f}" for ms in np.percentile(times, [50, 99, 100]))
                print(f"{player:14}{len(times):10}{figures}")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
