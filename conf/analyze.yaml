# `monopoly-marl analyze`. Any key here, or in a group's file, can be set as key=value.
defaults:
  - rules: official
  - _self_

study: squares        # squares: the share of rolls that end on each square, exact and counted
                      # valuation: rent rolls, fitted rates, the sets' values, and a fair deal
                      # position: each player's chances in a game record, and each deed's worth
games: 20000          # for each figure that is simulated
seed: 0
out: runs/analyze

# squares
jail: short           # short (pay at once) | long (stay as long as the rules allow)
rolls: 10000000       # of real play, to count

# valuation
steps: 40             # of adjusting the fitted rates by play, each of games / 2

# position
file: null            # the record. It is played under its own rules
players: [valuation]  # who plays it out: one bot or genome file for all seats, or one for each
