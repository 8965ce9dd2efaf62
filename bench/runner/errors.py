class BenchmarkError(Exception):
    """The suite cannot go on. The message is for the user."""


class Unavailable(Exception):
    """A part has to be skipped. The message names what it needs."""
