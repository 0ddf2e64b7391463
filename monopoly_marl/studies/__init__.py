"""Studies of the game, each with its table and its plots."""
