"""The one error that users see."""


class OpdocError(Exception):
    """Bad input or a missing tool. The message names the cause and the remedy; the command exits with status 2."""
