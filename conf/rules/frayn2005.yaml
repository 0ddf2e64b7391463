# The game in which Frayn 2005 evolved strategies.
defaults:
  - official
  - _self_

name: frayn2005
board: london
cards: with_replacement
auctions: false
houses: 88        # enough for every street, so no limit
hotels: 22
bankrupt_deeds: bank
max_rounds: 500   # the paper's 500 turns, read as turns of each player
