"""Chess and Go analysis from a plygrid coordinator. Start with `Client`."""

from importlib.metadata import version

from ._client import Client
from ._errors import (
    AccessDeniedError,
    BusyError,
    ConflictError,
    InvalidRequestError,
    JobError,
    NotFoundError,
    PlygridError,
    RejectedGamesWarning,
    ServerError,
    TooLargeError,
    UnreachableError,
)
from ._job import Job
from ._options import GamesOptions, PositionOptions, TreeOptions
from ._replies import Eval, JobStatus, Line, Update
from ._tables import Analysis
from ._tree import Tree, TreeMove, TreePosition
from ._upload import Games, Text

__version__ = version("plygrid")

__all__ = [
    "AccessDeniedError",
    "Analysis",
    "BusyError",
    "Client",
    "ConflictError",
    "Eval",
    "Games",
    "GamesOptions",
    "InvalidRequestError",
    "Job",
    "JobError",
    "JobStatus",
    "Line",
    "NotFoundError",
    "PlygridError",
    "PositionOptions",
    "RejectedGamesWarning",
    "ServerError",
    "Text",
    "TooLargeError",
    "Tree",
    "TreeMove",
    "TreeOptions",
    "TreePosition",
    "UnreachableError",
    "Update",
]
