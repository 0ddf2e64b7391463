# The two-player game of Friedman et al. 2009, of which about 12% never end.
defaults:
  - official
  - _self_

name: friedman2009
seats: 2
doubles_throw_again: false
jail_card_price: 50
auctions: false
trading: none
max_rounds: 10000
