"""NumPy's reductions, and what runs along an axis."""

import _complex
import _core
import _joining
import _making
import _objects
import _shaping
import _ufuncs
from _core import Value


def _reduce(reducer: Value, a: Value, axis: Value, out: Value, keepdims: Value) -> Value:
    axes = _shaping.checked_axes(axis, a.ndim)
    if reducer == "min" or reducer == "max":
        for one in axes:
            _core.require(a.shape[one] > 0, "an empty array has no least or greatest element")
    return _finish(_core.reduce(reducer, a, axes), axes, out, keepdims)


def _finish(reduced: Value, axes: Value, out: Value, keepdims: Value) -> Value:
    if keepdims and _core.kind(reduced) == "selection":
        return reduced[tuple([None if k in axes else slice(None) for k in range(reduced.ndim + len(axes))])]
    return _ufuncs.deliver(_shaping.expand_dims(reduced, axes) if keepdims else reduced, out)


def _accumulated(a: Value, dtype: Value) -> Value:
    """In the type that NumPy sums it in."""
    if dtype is None and not _objects.is_float(a):
        dtype = _making.uint64 if _core.name_of(_core.result_type(a))[0] == "u" else _making.int64
    return _making.asarray(a, dtype)


def sum(a: Value, axis: Value = None, dtype: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    return _reduce("sum", _accumulated(_making.asarray(a), dtype), axis, out, keepdims)


def prod(a: Value, axis: Value = None, dtype: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    if (
        _core.kind(a) in ("tuple", "list")
        and a
        and not [x for x in a if _core.kind(x) != "int"]
        and axis is None
        and dtype is None
    ):
        # A size may follow from it.
        return _making.int64(_shaping.product(a))
    return _reduce("prod", _accumulated(_making.asarray(a), dtype), axis, out, keepdims)


def min(a: Value, axis: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    return _reduce("min", _making.asarray(a), axis, out, keepdims)


def max(a: Value, axis: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    return _reduce("max", _making.asarray(a), axis, out, keepdims)


def ptp(a: Value, axis: Value = None, keepdims: Value = False) -> Value:
    return max(a, axis, None, keepdims) - min(a, axis, None, keepdims)


def _logical(reducer: Value, a: Value, axis: Value, out: Value, keepdims: Value) -> Value:
    a = _making.asarray(a, bool)
    axes = _shaping.checked_axes(axis, a.ndim)
    return _finish(_core.reduce(reducer, a, axes), axes, out, keepdims)


def any(a: Value, axis: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    return _logical("max", a, axis, out, keepdims)


def all(a: Value, axis: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    return _logical("min", a, axis, out, keepdims)


def count_nonzero(a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
    return sum(_making.asarray(a, bool), axis, keepdims=keepdims)


def _flat_position(reducer: Value, a: Value) -> Value:
    if a.ndim < 2 or _core.is_known(a.size):
        return _core.reduce(reducer, _shaping.flat(a), (0,))
    # Lengths that vary cannot be merged.
    row = _core.reduce(reducer, _core.reduce(reducer[3:], a, tuple(range(1, a.ndim))), (0,))
    return row * a[row].size + _flat_position(reducer, a[row])


def _position(reducer: Value, a: Value, axis: Value, out: Value, keepdims: Value) -> Value:
    a = _making.asarray(a)
    axes = _shaping.checked_axes(axis, a.ndim)
    if axis is not None and len(axes) != 1:
        raise TypeError("it takes one axis")
    return _finish(_flat_position(reducer, a) if axis is None else _core.reduce(reducer, a, axes), axes, out, keepdims)


def argmin(a: Value, axis: Value = None, out: Value = None, *, keepdims: Value = False) -> Value:
    return _position("argmin", a, axis, out, keepdims)


def argmax(a: Value, axis: Value = None, out: Value = None, *, keepdims: Value = False) -> Value:
    return _position("argmax", a, axis, out, keepdims)


def unravel_index(indices: Value, shape: Value) -> Value:
    positions = list()
    for length in tuple(shape)[:0:-1]:
        indices, rest = _ufuncs.divmod(indices, length)
        positions.append(rest)
    return (indices, *positions[::-1])


def real(a: Value, dtype: Value = None) -> Value:
    a = _making.asarray(a)
    return _making.asarray(a, _making.float64 if dtype is None and not _objects.is_float(a) else dtype)


def squared_size(x: Value) -> Value:
    return x.real**2 + x.imag**2 if _core.has_complex(x) else x**2


def _average(terms: Value, axis: Value, ddof: Value, out: Value, keepdims: Value) -> Value:
    shape = terms.shape
    count = _shaping.product([shape[one] for one in _shaping.checked_axes(axis, len(shape))]) - ddof
    total = _core.cast(_reduce("sum", terms, axis, None, keepdims), _core.result_type(terms.dtype, _making.float64))
    return _ufuncs.deliver(_core.cast(total / _ufuncs.maximum(count, 0), terms.dtype), out)


def mean(a: Value, axis: Value = None, dtype: Value = None, out: Value = None, keepdims: Value = False) -> Value:
    return _average(real(a, dtype), axis, 0, out, keepdims)


def var(
    a: Value, axis: Value = None, dtype: Value = None, out: Value = None, ddof: Value = 0, keepdims: Value = False
) -> Value:
    a = real(a, dtype)
    return _average(
        _making.asarray(squared_size(a - mean(a, axis, keepdims=axis is not None))), axis, ddof, out, keepdims
    )


def std(
    a: Value, axis: Value = None, dtype: Value = None, out: Value = None, ddof: Value = 0, keepdims: Value = False
) -> Value:
    return _ufuncs.sqrt(var(a, axis, dtype, None, ddof, keepdims), out)


def allclose(a: Value, b: Value, rtol: Value = 1e-05, atol: Value = 1e-08) -> Value:
    return bool(all(_ufuncs.isclose(a, b, rtol, atol)))


def array_equal(a1: Value, a2: Value) -> Value:
    if _core.shape(a1) != _core.shape(a2):
        return False
    return bool(all(_ufuncs.equal(a1, a2)))


def _extreme_size(sizes: Value, ord: Value, axes: Value, keepdims: Value) -> Value:
    if ord < 0:
        return _reduce("min", sizes, axes, None, keepdims)
    return _finish(_core.apply("Maximum", _core.reduce("max", sizes, axes), 0), axes, None, keepdims)


def norm(x: Value, ord: Value = None, axis: Value = None, keepdims: Value = False) -> Value:
    x = real(x)
    axes, dtype = _shaping.checked_axes(axis, x.ndim), _complex.real_type(x.dtype)
    if ord is None or (len(axes) == 1 and ord == 2) or (len(axes) == 2 and ord == "fro"):
        # Only the squares of a float64 can leave its range.
        if dtype == _making.float64 and axes:
            return _reduce("norm", x, axes, None, keepdims)
        squares = squared_size(_core.cast(x, _core.result_type(x.dtype, _making.float64)))
        return _core.cast(_ufuncs.sqrt(sum(squares, axes, keepdims=keepdims)), dtype)
    if len(axes) == 2 and _core.kind(ord) != "text" and abs(ord) in (1, _making.inf):
        sums = sum(abs(x), axes[abs(ord) != 1], keepdims=True)
        return _extreme_size(sums, ord, axes, keepdims)
    if len(axes) != 1 or _core.kind(ord) == "text":
        raise TypeError('of a matrix, a program has the norms "fro", 1 and inf')
    if abs(ord) == _making.inf:
        return _extreme_size(abs(x), ord, axes, keepdims)
    if ord == 0:
        return sum(x != 0, axes, dtype, keepdims=keepdims)
    return sum(abs(x) ** ord, axes, keepdims=keepdims) ** (1 / ord)


def rows_of(a: Value, axis: Value) -> Value:
    """A copy with that axis last and the others in one, and the function that undoes this."""
    moved = _making.array(_shaping.moveaxis(a, axis, -1), order="C")
    rows = moved.reshape(_shaping.product(moved.shape[:-1]), moved.shape[-1])
    return rows, lambda done: _shaping.moveaxis(done.reshape(moved.shape), -1, axis)


def _running(function: Value, a: Value, axis: Value, dtype: Value, out: Value) -> Value:
    a = _shaping.dense(_accumulated(_making.asarray(a), dtype))
    if axis is None:
        a, axis = _shaping.flat(a), 0
    axis = _shaping.checked_axis(axis, a.ndim)
    if function == "Add" and a.ndim == 1 and a.dtype != bool and _core.is_known(len(a)) and not _core.inside_prange():
        return _ufuncs.deliver(_core.running_sums(a), out)
    rows, restored = rows_of(a, axis)
    for row in _core.make("prange", (0, len(rows), 1)):
        for k in range(1, rows.shape[1]):
            rows[row, k] = _core.apply(function, rows[row, k - 1], rows[row, k])
    return _ufuncs.deliver(restored(rows), out)


def cumsum(a: Value, axis: Value = None, dtype: Value = None, out: Value = None) -> Value:
    return _running("Add", a, axis, dtype, out)


def cumprod(a: Value, axis: Value = None, dtype: Value = None, out: Value = None) -> Value:
    return _running("Multiply", a, axis, dtype, out)


def diff(a: Value, n: Value = 1, axis: Value = -1, prepend: Value = None, append: Value = None) -> Value:
    a = _shaping.dense(a)
    axis = _shaping.checked_axis(axis, a.ndim)
    if n != 0 and (prepend is not None or append is not None):
        edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        parts = [part for part in (prepend, a, append) if part is not None]
        a = _joining.concatenate(
            [part if _core.shape(part) else _shaping.broadcast_to(part, edge) for part in parts], axis
        )
    for _ in tuple(range(n)):
        later, earlier = a[_shaping.along(axis, slice(1, None))], a[_shaping.along(axis, slice(-1))]
        a = later != earlier if a.dtype == bool else later - earlier
    return a
