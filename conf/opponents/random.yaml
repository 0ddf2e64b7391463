# Random legal play in every other seat: a check that learning works at all.
name: random
bots: [random]
