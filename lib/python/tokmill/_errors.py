"""The exceptions, whose messages are those of the command."""


class Error(Exception):
    """Bad data or failed I/O. The command would exit with 1."""


class UsageError(Error, ValueError):
    """Options that are wrong whatever the data holds. The command would exit with 2."""
