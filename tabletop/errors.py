"""The error that users are meant to read."""


class BadInputError(ValueError):
    """Names a cause and its mend; shown without a traceback."""
