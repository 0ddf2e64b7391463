# From analyze study=valuation rules=official games=20000 steps=40 seed=0
format: monopoly-marl rates
version: 1
interest: 0.01369
returns: [1.496, 1.988, 1.684, 1.884, 1.349, 1.172, 0.8819, 0.9602]
face: 0.3002
begun: 0.0629
near: 0.1249
half: 0.1444
income: 10.46
savings: 1.324
unbuilt: 0.5699
interest_rise: 1.941
