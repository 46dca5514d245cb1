"""One client's state on one daemon."""

import ctypes
import operator
import os
import threading
import weakref
from collections.abc import Sequence
from ctypes import byref, c_int64, c_size_t
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from reprise import _structs
from reprise._buffer import Buffer, is_sparse, packed, type_code, view_of
from reprise._daemon import Tls, tls_options
from reprise._errors import Error
from reprise._graph import Executable, Graph
from reprise._library import Handle, check, lib, text

_FORMATS = ["text", "json", "binary", "python"]


def _extents(shape: Sequence[int]) -> tuple[Any, c_size_t]:
    return (c_int64 * len(shape))(*[int(np.int64(length)) for length in shape]), c_size_t(len(shape))


class Session(Handle):
    """Runs its commands in the order of the calls.

    Without an `address` it is on $REPRISE_SERVER, else on a private daemon that ends with it. One with a `name` outlives
    its clients, and is joined unless `create` is set. `kernels` allows `kernel` nodes.
    """

    _free = lib.reprise_session_free

    def __init__(
        self,
        address: str = "",
        *,
        backend: str = "",
        device: int | None = None,
        name: str = "",
        create: bool = False,
        kernels: bool = False,
        tls: Tls | None = None,
    ) -> None:
        options = _structs.SessionOptions(
            ctypes.sizeof(_structs.SessionOptions),
            os.fsencode(address),
            backend.encode(),
            name.encode(),
            create,
            kernels,
            device is not None,
            device or 0,
            tls_options(tls),
        )
        super().__init__(lib.reprise_session_open, byref(options))
        self.address = text(lib.reprise_session_address(self))
        self.backend = text(lib.reprise_session_backend(self))
        self._options = (address, backend, device, tls)
        self._handles: weakref.WeakSet[Handle] = weakref.WeakSet()
        # A failure goes to the next call that waits, so the calls of `jit` functions take turns.
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Gives up all its buffers, graphs and executables too. Nothing may be using them."""
        with self._turn:
            for handle in [*self._handles, self]:
                handle._drop()

    @property
    def transport(self) -> str:
        """How its large arrays travel: "shared_memory" or "stream"."""
        return text(lib.reprise_session_transport(self) or b"")

    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = np.float64) -> Buffer:
        extents = shape if isinstance(shape, Sequence) else [shape]
        return Buffer(
            self,
            lib.reprise_buffer_zeros,
            self,
            type_code(np.dtype(dtype)),
            *_extents(list(map(operator.index, extents))),
        )

    def upload(self, values: Any) -> Buffer:
        """A copy of an array, or of one of SciPy's sparse arrays as CSR."""
        if not is_sparse(values):
            array = packed(values)
            return Buffer(self, lib.reprise_buffer_upload, self, view_of(array), *_extents(array.shape))
        if values.ndim != 2:
            raise Error("a sparse array must have two axes")
        matrix = values.tocsr()
        parts = [packed(part) for part in (matrix.indptr, matrix.indices[: matrix.nnz], matrix.data[: matrix.nnz])]
        return Buffer(self, lib.reprise_buffer_upload_csr, self, *map(c_int64, matrix.shape), *map(view_of, parts), 0)

    def load_file(self, path: str | os.PathLike[str]) -> Graph:
        """A description, or a program as FILE.py or FILE.py:FUNCTION."""
        return Graph(self, lib.reprise_graph_load_file, self, os.fsencode(path))

    def load(
        self,
        source: str | bytes,
        format: Literal["text", "json", "binary", "python"] = "text",
        path: str | os.PathLike[str] = "",
    ) -> Graph:
        """The same from memory. `path` names it in messages, and what it needs is looked for beside that."""
        if format not in _FORMATS:
            raise Error(f"the format is one of {', '.join(_FORMATS)}, not {format!r}")
        data = source.encode() if isinstance(source, str) else source
        return Graph(
            self, lib.reprise_graph_load, self, data, c_size_t(len(data)), _FORMATS.index(format), os.fsencode(path)
        )

    def executables(self) -> list[Executable]:
        """Those that a named session held when it was joined, oldest first."""
        count = lib.reprise_session_executable_count(self)
        return [Executable(self, lib.reprise_session_executable, self, c_size_t(k)) for k in range(count)]

    def synchronize(self) -> None:
        check(lib.reprise_session_synchronize(self))

    def cancel(self) -> bool:
        """Cancels the replay that runs now, and tells whether there was one."""
        was_running = ctypes.c_int32()
        check(lib.reprise_session_cancel(self, byref(was_running)))
        return bool(was_running)


SessionOptions = tuple[str, str, int | None, Tls | None]
DEFAULT_OPTIONS: SessionOptions = ("", "", None, None)
_shared: dict[SessionOptions, Session] = {}
_sharing = threading.Lock()


def shared_session(options: SessionOptions) -> Session:
    """The one that this process's `jit` functions use, unless they are given another."""
    with _sharing:
        if options not in _shared:
            address, backend, device, tls = options
            _shared[options] = Session(address, backend=backend, device=device, tls=tls)
        return _shared[options]


def forget_shared(session: Session) -> None:
    """Its daemon has gone, so the next call opens another."""
    with _sharing:
        if _shared.get(session._options) is session:
            del _shared[session._options]
