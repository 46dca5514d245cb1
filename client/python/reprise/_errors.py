"""The exceptions."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reprise._records import Result


class Error(Exception):
    """A failure. `code` is gRPC's name for its kind, and `reason` the daemon's, if it gave one."""

    __module__ = "reprise"

    def __init__(self, message: str, code: str = "INVALID_ARGUMENT", reason: str = "") -> None:
        super().__init__(message)
        self.code, self.reason = code, reason


class Stopped(Exception):
    """A call ended neither CONVERGED nor COMPLETED. Under plain Python, `result` is None."""

    __module__ = "reprise"

    def __init__(self, message: str, result: "Result | None" = None) -> None:
        super().__init__(message)
        self.result = result
