"""What can go wrong, by what the caller can do about it."""

import warnings
from inspect import currentframe


class PlygridError(Exception):
    """The base of this package's errors. Its text is the coordinator's, if that has answered."""


class InvalidRequestError(PlygridError, ValueError):
    """A position, a file or a setting is at fault."""


class TooLargeError(InvalidRequestError):
    """The input is beyond a limit of the coordinator."""


class AccessDeniedError(PlygridError):
    """The token is missing or unknown, or does not allow this."""


class NotFoundError(PlygridError, LookupError):
    """There is no such job, or no such position in a tree."""


class ConflictError(PlygridError):
    """The request does not fit the state of things: no such engine, no Redis, a job not done."""


class BusyError(PlygridError):
    """A cap or a limit would not lift within the client's patience."""


class ServerError(PlygridError):
    """An engine or the storage failed, or the reply is not a coordinator's."""


class UnreachableError(PlygridError, ConnectionError):
    """The coordinator cannot be reached or trusted, or did not come back in time."""


class JobError(PlygridError):
    """A job that was waited for has failed or was cancelled."""


class RejectedGamesWarning(UserWarning):
    """Some games could not be analysed, or only up to a fault."""


def error_for(status: int, message: str) -> PlygridError:
    kinds: dict[int, type[PlygridError]] = {
        400: InvalidRequestError,
        401: AccessDeniedError,
        403: AccessDeniedError,
        404: NotFoundError,
        409: ConflictError,
        413: TooLargeError,
    }
    return kinds.get(status, ServerError)(message)


def warn_of_rejects(count: int, advice: str) -> None:
    # Python shows a warning once for each line that it names, so that must be the caller's line.
    level = 1
    frame = currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level += 1
        frame = frame.f_back
    games = "1 game was" if count == 1 else f"{count} games were"
    message = f"{games} rejected, or analysed only up to a fault; {advice}"
    warnings.warn(message, RejectedGamesWarning, stacklevel=level)
