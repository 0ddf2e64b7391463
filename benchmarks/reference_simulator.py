"""Times the simulator of Bonjour et al. Run by engine_speed.py, in that package's own folder."""

import logging
import sys
import time

from monopoly_simulator import background_agent_v3_1, gameplay
from monopoly_simulator.agent import Agent

logging.disable(logging.CRITICAL)
seconds, seed = float(sys.argv[1]), int(sys.argv[2])
rolls, spent = 0, 0.0
while spent < seconds:
    methods = background_agent_v3_1.decision_agent_methods
    agents = {f"player_{seat}": Agent(**methods) for seat in range(1, 5)}
    board = gameplay.set_up_board("monopoly_game_schema_v1-2.json", agents)
    started = time.process_time()  # setting up reads a file, and isn't held against it
    gameplay.simulate_game_instance(board, np_seed=seed)
    spent += time.process_time() - started
    rolls += len(board["die_sequence"][0])  # one list for each die
    seed += 1
print(rolls, spent)
