"""`simulate`: how rules and players change the length of a game, and who has the money."""
