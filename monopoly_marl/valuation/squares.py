"""The Markov chain of squares (Brown, "Monopoly 101, Part II"): where rolls end, in the long run.

A state is a square with the doubles thrown so far in the turn, or a turn in jail. Cards are drawn
independently. A roll that ends in jail is counted on Go to Jail, where no other roll can end.
"""

from itertools import product

import numpy as np

from monopoly_marl.engine.board import DECK_SIZE, SQUARES, Effect, Kind
from monopoly_marl.engine.cards import destination
from monopoly_marl.engine.layout import Array
from monopoly_marl.engine.movement import DOUBLES_TO_JAIL
from monopoly_marl.engine.rules import Rules

_THROWS = list(product(range(1, 7), repeat=2))


def in_jail_index(rules: Rules) -> int:
    return rules.kind.tolist().index(Kind.GO_TO_JAIL)


def roll_frequencies(rules: Rules, long_stay: bool) -> Array:
    """[40]: the share of rolls that end on each square.

    With `long_stay`, players throw for doubles as long as they may; otherwise they pay at once.
    """
    transitions = _transitions(rules, long_stay)
    # The stationary distribution: p (T - I) = 0, and sum(p) = 1.
    equations = np.vstack([transitions.T - np.eye(len(transitions)), np.ones(len(transitions))])
    chances = np.linalg.lstsq(equations, np.eye(len(equations))[-1])[0].clip(0)
    return chances.reshape(-1, SQUARES).sum(axis=0)


def _transitions(rules: Rules, long_stay: bool) -> Array:
    """Between states (count, square). The count is of doubles or, in jail, of failed throws."""
    jailed, endings = in_jail_index(rules), _endings(rules)
    counts = max(DOUBLES_TO_JAIL, rules.jail_throws)
    chances = np.zeros((counts, SQUARES, counts, SQUARES))
    for count, square, (first, second) in product(range(counts), range(SQUARES), _THROWS):
        row = chances[count, square]
        start, doubles = (rules.jail, 0) if square == jailed else (square, count)
        again = first == second and rules.doubles_throw_again
        if square == jailed and long_stay and rules.jail_throws:
            again = False
            if first != second and count + 1 < rules.jail_throws:
                row[count + 1, jailed] += 1
                continue
        if again and doubles + 1 >= DOUBLES_TO_JAIL:
            row[0, jailed] += 1
            continue
        ending = endings[(start + first + second) % SQUARES]
        row[doubles + 1 if again else 0] += ending * (np.arange(SQUARES) != jailed)
        row[0, jailed] += ending[jailed]
    return chances.reshape(counts * SQUARES, -1) / len(_THROWS)


def _endings(rules: Rules) -> Array:
    """[40, 40]: where a token that lands on each square comes to rest, after any cards."""
    rests, moves = np.eye(SQUARES), np.zeros((SQUARES, SQUARES))
    for deck, kind in enumerate((Kind.CHANCE, Kind.CHEST)):
        for square, card in product(np.flatnonzero(rules.kind == kind).tolist(), range(DECK_SIZE)):
            if rules.effect[deck, card] <= Effect.JAIL:
                jails = rules.effect[deck, card] == Effect.JAIL
                to = in_jail_index(rules) if jails else destination(rules, deck, card, square)
                moves[square, to] += 1 / DECK_SIZE
                rests[square, square] -= 1 / DECK_SIZE
    # A card may move the token onto another card square: endings = rests + moves @ endings.
    return np.linalg.solve(np.eye(SQUARES) - moves, rests)
