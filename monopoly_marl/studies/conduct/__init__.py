"""`analyze study=policy`: what a player buys, pays, builds and trades."""
