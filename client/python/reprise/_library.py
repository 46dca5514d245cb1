"""Loads libreprise, and owns what it hands out. Its calls release the GIL."""

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeVar

from reprise import _structs
from reprise._errors import Error

T = TypeVar("T")

# Arguments other than an int32 and bytes are passed as ctypes objects.
lib: Any = ctypes.CDLL(os.environ.get("REPRISE_LIBRARY") or str(Path(__file__).parent / "lib/libreprise.so"))
# The same, for calls that never wait, and so keep the GIL.
quick: Any = ctypes.PyDLL(lib._name, handle=lib._handle)
for _name in [
    "version",
    "last_error",
    "last_error_reason",
    "status_name",
    "session_address",
    "session_backend",
    "session_transport",
]:
    getattr(lib, "reprise_" + _name).restype = c_char_p
lib.reprise_session_executable_count.restype = c_size_t
lib.reprise_buffer_get_info.restype = POINTER(_structs.BufferInfo)
lib.reprise_graph_signature.restype = POINTER(_structs.Signature)


def text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def version() -> str:
    return text(lib.reprise_version())


def check(status: int) -> None:
    if status:
        raise Error(
            text(lib.reprise_last_error()), text(lib.reprise_status_name(status)), text(lib.reprise_last_error_reason())
        )


def fetch(struct: Any, convert: Callable[[Any], T], function: Any, *arguments: object) -> T:
    """Calls a function whose output is a record."""
    record = POINTER(struct)()
    check(function(*arguments, byref(record)))
    try:
        return convert(record[0])
    finally:
        lib.reprise_free(record)


class Handle:
    """What a function of the library makes. It can be passed to the others."""

    _free: ClassVar[Any]
    _used: ClassVar[bool] = False
    _forked: ClassVar[bool] = False

    def __init__(self, function: Any, *arguments: object) -> None:
        self._as_parameter_ = c_void_p()
        Handle.claim_process()
        check(function(*arguments, byref(self._as_parameter_)))

    @staticmethod
    def claim_process() -> None:
        Handle._used = True
        if Handle._forked:
            raise Error(
                'Reprise cannot be used after a fork; start processes with multiprocessing.get_context("spawn")',
                "FAILED_PRECONDITION",
            )

    def _drop(self) -> None:
        # The module's names may be gone when Python exits.
        pointer = self.__dict__.get("_as_parameter_")
        if pointer and not self._forked:
            self._as_parameter_ = type(pointer)()
            self._free(pointer)

    __del__ = _drop

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a reprise.{type(self).__name__} belongs to its process, and cannot be pickled or copied")


os.register_at_fork(after_in_child=lambda: setattr(Handle, "_forked", Handle._used))
