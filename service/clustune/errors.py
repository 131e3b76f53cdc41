"""Failures that a caller can act on. Each message names the cause and the remedy."""


class ClustuneError(Exception):
    """Base of every error whose message is meant for the user."""


class InvalidInputError(ClustuneError, ValueError):
    """The request or the table cannot be used as it is."""


class AmbiguousInputError(InvalidInputError):
    """A file can be read in several ways; setting `option` to one of `choices` settles it."""

    def __init__(self, message: str, option: str, choices: tuple[str, ...]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices


class TooLargeError(ClustuneError):
    """An upload is past a stated limit."""


class NotFoundError(ClustuneError):
    """Nothing has that id."""


class ForbiddenError(ClustuneError):
    """The caller may see the resource, but may not do this to it."""


class ConflictError(ClustuneError):
    """The resource is in a state that does not allow the request."""


class UnavailableError(ClustuneError):
    """The database cannot be reached or the server is full; the same request may work later."""


class SchemaVersionError(ClustuneError):
    """The database's schema is not the one that this version of Clustune works with."""
