"""Errors whose text is written for the user."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The text names the cause and the cure."""


class CancelledError(Exception):
    """Raised inside a job when the user has pressed Stop."""
