"""Failures that the user can understand. Front ends print the message as it is, with no traceback."""


class LoomError(Exception):
    """Something failed for a cause that the message names."""


class BadInput(LoomError):
    """What was typed or passed in cannot be used."""


class NotFound(LoomError):
    """No such id or name."""


class Refused(LoomError):
    """A rule forbids this, whatever the input."""
