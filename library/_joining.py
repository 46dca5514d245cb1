"""NumPy's functions that put arrays together, repeat them, pad them and split them."""

import _core
import _making
import _shaping
from _core import Value


def concatenate(arrays: Value, axis: Value = 0, *, dtype: Value = None) -> Value:
    parts = [_shaping.dense(part) for part in arrays]
    if axis is None:
        parts, axis = [_shaping.flat(part) for part in parts], 0
    first = parts[0]
    axis = _shaping.checked_axis(axis, first.ndim)
    before, after = first.shape[:axis], first.shape[axis + 1 :]
    for part in parts[1:]:
        if part.ndim != first.ndim or part.shape[:axis] + part.shape[axis + 1 :] != before + after:
            raise ValueError("shape mismatch: ", first, " cannot be joined with ", part, " along this axis")
    length = sum([part.shape[axis] for part in parts])
    joined = _making.empty((*before, length, *after), _core.result_type(*parts) if dtype is None else dtype, "K")
    start = 0
    for part in parts:
        joined[_shaping.along(axis, slice(start, start + part.shape[axis]))] = part
        start += part.shape[axis]
    return joined


def stack(arrays: Value, axis: Value = 0, *, dtype: Value = None) -> Value:
    return concatenate([_shaping.expand_dims(part, axis) for part in arrays], axis, dtype=dtype)


def hstack(tup: Value, *, dtype: Value = None) -> Value:
    parts = [_shaping.atleast_1d(part) for part in tup]
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1, dtype=dtype)


def vstack(tup: Value, *, dtype: Value = None) -> Value:
    return concatenate([_shaping.atleast_2d(part) for part in tup], dtype=dtype)


def column_stack(tup: Value) -> Value:
    return concatenate([_shaping.atleast_2d(part).T if _shaping.dense(part).ndim < 2 else part for part in tup], 1)


def append(arr: Value, values: Value, axis: Value = None) -> Value:
    return concatenate((arr, values), axis)


def split(ary: Value, indices_or_sections: Value, axis: Value = 0) -> Value:
    axis = _shaping.checked_axis(axis, ary.ndim)
    if _core.kind(indices_or_sections) in ("tuple", "list", "array"):
        cuts = [0, *indices_or_sections, None]
    elif ary.shape[axis] % indices_or_sections != 0:
        raise ValueError("the axis cannot be split into that many equal parts")
    else:
        cuts = [k * (ary.shape[axis] // indices_or_sections) for k in range(indices_or_sections + 1)]
    return [ary[_shaping.along(axis, slice(start, stop))] for start, stop in zip(cuts, cuts[1:])]


def _spread(a: Value, axes: Value, split_shape: Value, shape: Value) -> Value:
    repeated = _core.broadcast(_core.rearranged(a, axes, len(split_shape)), split_shape)
    return _core.reshaped(_making.array(repeated, order="C"), shape, False)


def repeat(a: Value, repeats: Value, axis: Value = None) -> Value:
    a = _shaping.dense(a)
    if axis is None:
        a, axis = _shaping.flat(a), 0
    axis = _shaping.checked_axis(axis, a.ndim)
    if _core.kind(repeats) in ("tuple", "list") and len(repeats) == a.shape[axis]:
        return a[_shaping.along(axis, [k for k, count in enumerate(repeats) for _ in range(count)])]
    if _core.kind(repeats) not in ("int", "scalar"):
        raise TypeError("a replay allocates nothing, so np.repeat needs one count, or a list of constants")
    before, length, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1 :]
    axes = [k + (k > axis) for k in range(a.ndim)]
    return _spread(a, axes, (*before, length, repeats, *after), (*before, length * int(repeats), *after))


def tile(A: Value, reps: Value) -> Value:
    reps = _making.as_shape(reps)
    tiled = _making.array(_shaping.with_rank(A, len(reps)), order="C")
    for axis, count in enumerate(reps, tiled.ndim - len(reps)):
        before, length, after = tiled.shape[:axis], tiled.shape[axis], tiled.shape[axis + 1 :]
        axes = [k + (k >= axis) for k in range(tiled.ndim)]
        tiled = _spread(tiled, axes, (*before, count, length, *after), (*before, int(count) * length, *after))
    return tiled


def _pairs(given: Value, rank: Value) -> Value:
    """Two numbers for each axis, as np.pad broadcasts them."""
    rows = _making.as_shape(given)
    rows = [tuple(row) for row in rows] if _core.kind(rows[0]) in ("tuple", "list") else [rows]
    if len(rows) not in (1, rank) or [row for row in rows if len(row) not in (1, 2)]:
        raise TypeError("np.pad needs one number, one pair, or a pair for each axis")
    return [(row[0], row[-1]) for row in rows] * (rank // len(rows))


def _padded_positions(length: Value, before: Value, after: Value, mode: Value) -> Value:
    at = _core.counting(before + length + after) - before
    if mode == "edge":
        return _core.apply("Minimum", _core.apply("Maximum", at, 0), length - 1)
    if mode == "wrap":
        return at % length
    if mode not in ("reflect", "symmetric"):
        raise TypeError("in a program, np.pad has the modes constant, edge, wrap, reflect and symmetric")
    period = max(2 * length - 2 * (mode == "reflect"), 1)
    at %= period
    return _core.where(at < length, at, period - (mode == "symmetric") - at)


def pad(array: Value, pad_width: Value, mode: Value = "constant", *, constant_values: Value = 0) -> Value:
    array = _shaping.dense(array)
    widths = _pairs(pad_width, array.ndim)
    if min([min(pair) for pair in widths]) < 0:
        raise ValueError("a width is negative")
    if mode != "constant":
        axes = [_padded_positions(length, pair[0], pair[1], mode) for length, pair in zip(array.shape, widths)]
        return array[_making.ix_(*axes)]
    values = _pairs(constant_values, array.ndim)
    shape = [before + length + after for length, (before, after) in zip(array.shape, widths)]
    padded = _making.full(shape, values[0][0], array.dtype, "K")
    padded[tuple([slice(pair[0], pair[0] + length) for length, pair in zip(array.shape, widths)])] = array
    for axis in tuple(range(array.ndim)) if _core.kind(constant_values) in ("tuple", "list") else ():
        padded[_shaping.along(axis, slice(widths[axis][0]))] = values[axis][0]
        padded[_shaping.along(axis, slice(shape[axis] - widths[axis][1], None))] = values[axis][1]
    return padded
