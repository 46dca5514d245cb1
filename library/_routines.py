"""Hands arrays to the routines of libraries, which take the two parts of a complex number side by side."""

import _complex
import _core
import _making
import _shaping
from _core import Value


def suits(routine: Value, size: Value, batch: Value, *arrays: Value) -> Value:
    """Whether the routine should take the place of generated code."""
    least, most = _core.reach(routine)
    if _core.inside_prange() or least == 2**63 - 1 or not all(_core.is_known(a.size) for a in arrays):
        return False
    return all(a.size > 0 for a in arrays) and size > least and batch <= most


def blank(shape: Value, dtype: Value) -> Value:
    return _making.empty((*shape, 2) if _core.has_complex(dtype) else shape, _complex.real_type(dtype))


def packed(a: Value, rank: Value) -> Value:
    """A copy that has its last `rank` axes after one for all others."""
    shape = (_shaping.product(a.shape[: a.ndim - rank]), *a.shape[a.ndim - rank :])
    copy = blank(shape, a.dtype)
    if _core.has_complex(a):
        copy[...] = _core.where(
            _core.counting(2) == 0, *[half.reshape(shape)[..., None] for half in _complex.halves(a)]
        )
    else:
        copy[...] = a.reshape(shape)
    return copy


def unpacked(array: Value, batch: Value, dtype: Value) -> Value:
    """With the axes `batch` in place of its first."""
    if _core.has_complex(dtype):
        return _complex.pair(*[unpacked(array[..., half].copy(), batch, array.dtype) for half in (0, 1)])
    return array.reshape((*batch, *array.shape[1:]))
