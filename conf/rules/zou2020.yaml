# The simplified economy of Zou, Xiao and Cai 2020. The paper makes railroads and utilities ordinary
# property but gives them no rents, so here each charges its single-deed rent and takes no building.
defaults:
  - official
  - _self_

name: zou2020
cash_tax: 0.1
colour_sets: false
building: on_landing
mortgages: false
auctions: false
trading: at_price
bank_buys_at: 0.9
max_rounds: 2000
max_offers: 30    # enough to ask every player about several deeds
