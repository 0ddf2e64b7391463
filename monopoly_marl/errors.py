"""The errors that a user's input can cause. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_SHOWN = 12


class InputError(ValueError):
    """A config, file or argument is wrong. The message names the cause, on one line."""


class IllegalMoveError(InputError):
    """A move breaks a rule. The game is as it was before the move."""


def unknown(what: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one that is."""
    valid = list(choices)
    message = f"unknown {what} {name!r}"
    nearest = get_close_matches(str(name).lower(), valid, n=1, cutoff=0.5)
    if nearest:
        message += f"; did you mean {nearest[0]!r}?"
    if valid and (not nearest or len(valid) <= MOST_CHOICES_SHOWN):
        message += f" (choices: {', '.join(valid)})"
    return InputError(message)
