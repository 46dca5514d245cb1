"""The names that a `compute` node has in a statement that is written in NumPy. The array language's keep their meaning."""

# ruff: noqa: F401
import _core
import _making
import _products
import _reductions
import numpy as np
import reprise
from _core import Value
from _numpy import *
from _scipy_special import erf, erfc


def _fitting(dtype: Value) -> Value:
    def cast(x: Value) -> Value:
        result = _core.cast(x, dtype)
        _core.require(np.all(result == np.trunc(x)), "the value does not fit the type that it is cast to")
        return result

    return cast


def _by_keyword(reduction: Value) -> Value:
    """So that `max(x, 0)` is not taken for one along an axis."""
    return lambda a, *, axis=None, keepdims=False: reduction(a, axis, keepdims=keepdims)


f64, f32 = _making.float64, _making.float32
i64, i32, u64, u32, u8 = [_fitting(_core.type_named(name)) for name in ("int64", "int32", "uint64", "uint32", "uint8")]
min, max = _by_keyword(_reductions.min), _by_keyword(_reductions.max)
norm = _reductions.norm


def dot(a: Value, b: Value) -> Value:
    if a.ndim != 1 or b.ndim != 1:
        raise TypeError("beside NumPy's expressions, `dot` takes only vectors; write a @ b or sum(a * b)")
    return _products.matmul(a, b)


def diag(a: Value) -> Value:
    return a.diagonal()
