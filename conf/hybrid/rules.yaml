# Decisions marked true go to a fixed rule, and the network never sees them. These are the paper's.
name: rules
buy: true      # buy if it completes a set and is affordable, or if $200 would be left
answer: true   # accept an offer that adds a set; if sets are level, one that gains by face value
bid: false     # up to the printed price, or twice that to complete a set
jail: false    # leave at once, by card or fine, with $200 in hand
debt: false    # mortgage loose deeds, cheapest first, then sets, then sell buildings
learned: false # a second network, with batches of its own, decides where it could buy or accept
