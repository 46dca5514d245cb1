"""A replay that has been queued."""

import contextlib
import ctypes
import math
import time
from collections.abc import Callable, Sequence
from ctypes import byref, c_double, c_int32
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import NDArray

from reprise import _options, _records, _structs
from reprise._buffer import Buffer
from reprise._errors import Error
from reprise._library import Handle, check, fetch, lib, quick
from reprise._progress import ProgressLine
from reprise._records import Result

if TYPE_CHECKING:
    from reprise._graph import Executable

T = TypeVar("T")

# Python looks at its signals only between calls.
_SLICE_SECONDS = 0.05
_SLICE = c_double(_SLICE_SECONDS)
_OPTIONS_SIZE = ctypes.sizeof(_structs.ReplayOptions)


class Replay(Handle):
    """Progress and snapshots are delivered on the thread that waits. An exception there, Ctrl-C too, cancels the replay."""

    _free = lib.reprise_replay_free

    def __init__(
        self, executable: "Executable", reads: Sequence[tuple[Buffer, NDArray[Any]]], given: _options.ReplayOptions
    ) -> None:
        self._reads = reads
        self._line = ProgressLine() if given.get("progress") else None
        self._raised = list[BaseException]()
        self._options = options = _structs.ReplayOptions(_OPTIONS_SIZE)
        if given:
            _options.fill(options, given, self._line, self._raised)
        options.read_count = len(reads)
        options.reads = (_structs.Read * len(reads))(
            *[(buffer._as_parameter_, buffer._code, array.ctypes.data, array.size) for buffer, array in reads]
        )
        super().__init__(lib.reprise_executable_start, executable, byref(options))
        self._executable = executable
        self._done = c_int32()
        record = ctypes.POINTER(_structs.Result)()
        self._ready = (
            self._as_parameter_,
            byref(options),
            byref(self._as_parameter_),
            byref(self._done),
            record,
            byref(record),
        )

    def _again(self, convert: Callable[[Any], T]) -> T:
        """Makes it a new replay with the same options, which have no callback, and waits. It spares what it can."""
        handle, options, to_handle, to_done, record, to_record = self._ready
        lib.reprise_replay_free(handle)
        handle.value = None
        if status := lib.reprise_executable_start(self._executable._as_parameter_, options, to_handle):
            check(status)
        try:
            ended = not lib.reprise_replay_wait_for(handle, _SLICE, to_done) and self._done.value
        except BaseException:
            self._abandon()
            raise
        if not ended:
            self.wait_for(math.inf)
        if status := lib.reprise_replay_await(handle, to_record):
            check(status)
        try:
            return convert(record[0])
        finally:
            quick.reprise_free(record)

    def _abandon(self) -> None:
        self._raised.append(KeyboardInterrupt())  # No more samples are wanted.
        self._done.value = 0
        with contextlib.suppress(Error):
            self.cancel()
            while not self._done:
                check(lib.reprise_replay_wait_for(self, _SLICE, byref(self._done)))
        self._raised.clear()

    def wait_for(self, seconds: float) -> bool:
        """Tells whether it has ended. 0 only polls."""
        done = self._done
        deadline = time.monotonic() + seconds
        try:
            while True:
                check(
                    lib.reprise_replay_wait_for(
                        self._as_parameter_, _SLICE if seconds > _SLICE_SECONDS else c_double(seconds), byref(done)
                    )
                )
                if self._raised:
                    raise self._raised[0]
                if done or (seconds := deadline - time.monotonic()) <= 0:
                    return bool(done)
                if self._line:
                    self._line.draw()
        except BaseException:
            self._abandon()
            raise
        finally:
            if self._line and done:
                self._line.end()

    def _wait(self, convert: Callable[[Any], T]) -> T:
        self.wait_for(math.inf)
        return fetch(_structs.Result, convert, lib.reprise_replay_await, self._as_parameter_)

    def wait(self) -> Result:
        return self._wait(_records.to_result)

    def cancel(self) -> None:
        """Harmless once it has ended."""
        check(lib.reprise_replay_cancel(self))
