# Bots that know what a deal is worth. `lookahead` is in no pool, so that it stays an unseen test.
name: strong
bots: [valuation, evolved]
