"""Graphs, and their executables."""

import numbers
from collections.abc import Mapping
from ctypes import byref, c_double, c_int64, c_size_t, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from reprise import _records, _structs
from reprise._buffer import Buffer
from reprise._errors import Error
from reprise._library import Handle, check, fetch, lib, quick, text
from reprise._options import ReplayOptions, to_names
from reprise._records import LOOP_MODES, ExecutableInfo, Explanation, Result, Signature, Snapshot, Updated
from reprise._replay import Replay

if TYPE_CHECKING:
    from reprise._session import Session


class Arguments(Handle):
    """Arrays among the values are uploaded."""

    _free = lib.reprise_arguments_free

    def __init__(self, session: "Session", values: Mapping[str, Any], loop_mode: str | None = None) -> None:
        super().__init__(lib.reprise_arguments_create)
        self._buffers = []
        for name, value in values.items():
            if isinstance(value, (float, np.floating)):
                check(lib.reprise_arguments_add_f64(self, name.encode(), c_double(float(value))))
            elif not isinstance(value, (int, numbers.Integral, np.bool_)):
                self._buffers.append(value if isinstance(value, Buffer) else session.upload(value))
                check(lib.reprise_arguments_add_buffer(self, name.encode(), self._buffers[-1]))
            elif -(2**63) <= (whole := int(value)) < 2**63:
                check(lib.reprise_arguments_add_i64(self, name.encode(), c_int64(whole)))
            elif 0 <= whole < 2**64:
                check(lib.reprise_arguments_add_u64(self, name.encode(), c_uint64(whole)))
            else:
                raise Error(f"the integer given for {name!r} does not fit 64 bits")
        if loop_mode is not None:
            if loop_mode not in LOOP_MODES:
                raise Error(f"the loop mode is one of {', '.join(LOOP_MODES)}, not {loop_mode!r}")
            check(lib.reprise_arguments_set_loop_mode(self, LOOP_MODES.index(loop_mode)))


class Graph(Handle):
    """A description or a program that the daemon has checked. Arguments come as a mapping, as keywords, or both."""

    _free = lib.reprise_graph_free

    def __init__(self, session: "Session", function: Any, *arguments: object) -> None:
        super().__init__(function, *arguments)
        self.session = session
        self.signature: Signature = _records.to_signature(lib.reprise_graph_signature(self)[0])
        session._handles.add(self)

    def explain(
        self, arguments: Mapping[str, Any] = {}, /, *, loop_mode: str | None = None, ir: bool = False, **named: Any
    ) -> Explanation:
        """The plan, or with `ir` the compiler's intermediate forms. It compiles nothing, and inputs may be missing."""
        function = lib.reprise_graph_explain_ir if ir else lib.reprise_graph_explain
        given = Arguments(self.session, {**arguments, **named}, loop_mode)
        plan: Explanation = fetch(
            _structs.Explanation, lambda record: _records.convert(Explanation, record), function, self, given
        )
        return plan

    def instantiate(
        self, arguments: Mapping[str, Any] = {}, /, *, loop_mode: str | None = None, **named: Any
    ) -> "Executable":
        """Nothing runs until the executable is replayed."""
        given = Arguments(self.session, {**arguments, **named}, loop_mode)
        return Executable(self.session, lib.reprise_graph_instantiate, self, given)

    def destroy(self) -> None:
        check(lib.reprise_graph_destroy(self))


class Executable(Handle):
    """A graph with its arguments, ready to run. It keeps its buffers alive."""

    _free = lib.reprise_executable_free

    def __init__(self, session: "Session", function: Any, *arguments: object) -> None:
        super().__init__(function, *arguments)
        self.session = session
        session._handles.add(self)

    def update(
        self,
        arguments: Mapping[str, Any] = {},
        graph: Graph | None = None,
        /,
        *,
        loop_mode: str | None = None,
        **named: Any,
    ) -> None:
        """Changes it for later replays. What is not given keeps its value. Does not wait."""
        check(
            lib.reprise_executable_update(self, graph, Arguments(self.session, {**arguments, **named}, loop_mode), None)
        )

    def _update_plainly(self, values: dict[str, Any]) -> None:
        """The same, but quicker, for floats, integers of 64 bits and buffers."""
        given = c_void_p()
        status = quick.reprise_arguments_create(byref(given))
        try:
            for name, value in values.items():
                if type(value) is float:
                    status = status or quick.reprise_arguments_add_f64(given, name.encode(), c_double(value))
                elif type(value) is Buffer:
                    status = status or quick.reprise_arguments_add_buffer(given, name.encode(), value)
                else:
                    status = status or quick.reprise_arguments_add_i64(given, name.encode(), c_int64(value))
            check(status or lib.reprise_executable_update(self._as_parameter_, None, given, None))
        finally:
            quick.reprise_arguments_free(given)

    def update_and_wait(
        self,
        arguments: Mapping[str, Any] = {},
        graph: Graph | None = None,
        /,
        *,
        loop_mode: str | None = None,
        **named: Any,
    ) -> Updated:
        def updated(record: Any) -> Updated:
            return Updated("REBUILT" if record.path else "IN_PLACE", text(record.cause))

        given = Arguments(self.session, {**arguments, **named}, loop_mode)
        return fetch(_structs.Updated, updated, lib.reprise_executable_update, self, graph, given)

    def buffer(self, name: str) -> Buffer:
        """The one that it has under that name now, bound or its own."""
        return Buffer(self.session, lib.reprise_executable_buffer, self, name.encode())

    def describe(self) -> ExecutableInfo:
        def info(record: Any) -> ExecutableInfo:
            return ExecutableInfo(
                _records.to_signature(record.signature[0]),
                record.instantiations,
                record.updates,
                bool(record.interrupted),
            )

        return fetch(_structs.ExecutableInfo, info, lib.reprise_executable_describe, self)

    def start(self, *, read: Mapping[Buffer, NDArray[Any]] = {}, **options: Unpack[ReplayOptions]) -> Replay:
        """Queues a replay. The arrays of `read` are filled after it, unless it is `interrupted`."""
        reads = [(buffer, buffer._target(array, buffer._values_shape)) for buffer, array in read.items()]
        return Replay(self, reads, options)

    def replay(self, *, read: Mapping[Buffer, NDArray[Any]] = {}, **options: Unpack[ReplayOptions]) -> Result:
        """Runs it and waits. Not converging is a result, not an error."""
        return self.start(read=read, **options).wait()

    def snapshot(self, *names: str) -> Snapshot:
        """Buffers from one moment: in another client's replay, between two passes of its outermost loop."""
        function, listed = lib.reprise_executable_snapshot, to_names(names)
        return fetch(_structs.Snapshot, _records.to_snapshot, function, self, listed, c_size_t(len(names)))

    def release(self) -> None:
        """Leaves it in its named session, for a later client to join."""
        check(lib.reprise_executable_release(self))

    def destroy(self) -> None:
        check(lib.reprise_executable_destroy(self))
