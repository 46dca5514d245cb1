"""Arrays that stay on the device."""

import sys
from ctypes import byref, c_int64, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reprise import _structs
from reprise._errors import Error
from reprise._library import Handle, check, lib
from reprise._records import DTYPES

if TYPE_CHECKING:
    from reprise._session import Session

_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}


def type_code(dtype: np.dtype[Any]) -> int:
    code = _CODES.get(dtype if dtype.isnative else dtype.newbyteorder())
    if code is None:
        raise Error(
            f"Reprise has bool, the integers, float32, float64, complex64 and complex128, but not {dtype}; convert it with .astype()"
        )
    return code


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def packed(values: ArrayLike) -> NDArray[Any]:
    """In C order and the machine's byte order, which may need a copy."""
    if isinstance(values, np.ma.MaskedArray):
        raise Error("Reprise has no masked arrays; pass .filled(value) and .mask")
    array = np.asarray(values)
    return np.asarray(array, DTYPES[type_code(array.dtype)], order="C")


def view_of(array: NDArray[Any]) -> Any:
    """Of a packed array, which must outlive it."""
    return byref(_structs.Array(_CODES[array.dtype], array.ctypes.data, array.size))


class Buffer(Handle):
    """A dense array or a sparse matrix, made by a Session. The `size` of a sparse one counts its stored entries."""

    _free = lib.reprise_buffer_free

    def __init__(self, session: "Session", function: Any, *arguments: object) -> None:
        super().__init__(function, *arguments)
        info = lib.reprise_buffer_get_info(self)[0]
        self.session = session
        self.dtype: np.dtype[Any] = DTYPES[info.type]
        self.shape: tuple[int, ...] = tuple(info.shape[: info.rank])
        self.size: int = info.count
        self.sparse = bool(info.sparse)
        self._code: int = info.type
        session._handles.add(self)

    def __repr__(self) -> str:
        return f"<reprise.Buffer: {'sparse ' * self.sparse}{self.dtype} {self.shape}>"

    @property
    def _values_shape(self) -> tuple[int, ...]:
        return (self.size,) if self.sparse else self.shape

    def _check_shape(self, array: NDArray[Any], shape: tuple[int, ...]) -> None:
        if array.shape != shape:
            raise Error(f"the array has the shape {array.shape}, but {shape} is needed")

    def _target(self, out: NDArray[Any] | None, shape: tuple[int, ...]) -> NDArray[Any]:
        if out is None:
            return np.empty(shape, self.dtype)
        if out.dtype != self.dtype or not out.flags.c_contiguous or not out.flags.writeable:
            raise Error(f"an array to read into must be writable, in C order, and of {self.dtype}")
        self._check_shape(out, shape)
        return out

    def read(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """All values. Those of a sparse matrix are its stored entries."""
        out = self._target(out, self._values_shape)
        check(lib.reprise_buffer_read(self, self._code, c_void_p(out.ctypes.data), c_size_t(out.size)))
        return out

    def read_rows(self, first: int, count: int) -> NDArray[Any]:
        out = self._target(None, (count, *self.shape[1:]))
        check(
            lib.reprise_buffer_read_rows(
                self, c_int64(first), self._code, c_void_p(out.ctypes.data), c_size_t(out.size)
            )
        )
        return out

    def read_pattern(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A sparse matrix's `indptr` and `indices`."""
        parts = np.empty(sum(self.shape[:1]) + 1, np.int64), np.empty(self.size, np.int64)
        check(
            lib.reprise_buffer_read_pattern(
                self, *[each for part in parts for each in (c_void_p(part.ctypes.data), c_size_t(part.size))]
            )
        )
        return parts

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self.sparse or copy is False:
            raise ValueError("only a dense buffer becomes an array, and that is a copy")
        return np.asarray(self.read(), dtype)

    def write(self, values: ArrayLike) -> None:
        """Replaces all values, with ones of the same type and shape. Does not wait."""
        array = packed(values)
        self._check_shape(array, self._values_shape)
        check(lib.reprise_buffer_write(self, view_of(array)))

    def write_rows(self, first: int, values: ArrayLike) -> None:
        array = packed(values)
        self._check_shape(array, (*array.shape[:1], *self.shape[1:]))
        check(lib.reprise_buffer_write_rows(self, c_int64(first), view_of(array)))

    def copy_from(self, source: "Buffer") -> None:
        check(lib.reprise_buffer_copy(self, source))

    def copy_rows_from(self, first: int, source: "Buffer", source_row: int, rows: int) -> None:
        check(lib.reprise_buffer_copy_rows(self, c_int64(first), source, c_int64(source_row), c_int64(rows)))

    def destroy(self) -> None:
        """Gives it up now. It goes once no executable uses it."""
        check(lib.reprise_buffer_destroy(self))
