# The long US rulebook, on the 2008 board. Every other rule set starts from this one.
name: official
board: us

starting_cash: 1500
salary: 200                  # for passing GO
cash_tax: 0.0                # fraction of cash, paid on passing GO, before the salary
property_tax: 0.0            # fraction of the value of deeds and buildings, paid on passing GO

doubles_throw_again: true    # and the third doubles in a turn means jail
jail_fine: 50
jail_throws: 3               # tries for doubles before the fine is due; 0: miss one turn instead
cards: shuffled              # shuffled | with_replacement

auctions: true               # of declined deeds, deeds lost to the bank, and scarce houses
houses: 32
hotels: 12
mortgage_interest: 0.1       # rounded up to a dollar
trading: free                # free | unmortgaged | none; never a deed of a set with buildings
bank_buys_at: 0.0            # fraction of the printed price; 0: the bank buys no deeds
bankrupt_deeds: creditor     # creditor | bank (returned, and not auctioned)
creditor_paid_in_full: false # true: the bank makes up what a bankrupt could not pay

# Caps, so that every game ends.
max_rounds: 200              # then the highest net worth wins
max_visit_moves: 50          # moves in one visit
max_offers: 4                # offers by one player during one turn, whoever's it is
out_of_turn_laps: 3          # visits by each other player before a throw
