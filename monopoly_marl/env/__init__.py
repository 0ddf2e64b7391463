"""The game as a learner meets it: action ids, masks, observations, rewards and hybrid rules."""
