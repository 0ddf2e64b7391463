"""Refusals that have an HTTP status of their own. Any other `InputError` is a 400."""

from monopoly_marl.errors import InputError


class NotFoundError(InputError):
    http_status = 404


class ConflictError(InputError):
    """A limit is reached, or the page is behind the game."""

    http_status = 409
