"""NumPy's functions that show an array in another shape or order."""

import _core
import _making
from _core import Value


def product(numbers: Value) -> Value:
    total = 1
    for number in numbers:
        total = total * number
    return total


def checked_axis(axis: Value, rank: Value) -> Value:
    axis = _core.constant(axis, "an axis")
    if not -rank <= axis < rank:
        raise TypeError("the axis is outside the array, which has too few")
    return axis % rank


def checked_axes(axis: Value, rank: Value) -> Value:
    return tuple(range(rank)) if axis is None else tuple([checked_axis(one, rank) for one in _making.as_shape(axis)])


def along(axis: Value, index: Value) -> Value:
    """The subscript that applies `index` to that axis."""
    return (slice(None),) * axis + (index, ...)


def dense(a: Value) -> Value:
    return _core.array(_making.asarray(a), None)


def flat(a: Value) -> Value:
    """Only for reading."""
    return a if a.ndim == 1 else _core.reshaped(_making.array(a, order="C"), (a.size,), False)


def reshape(a: Value, shape: Value, order: Value = "C") -> Value:
    a, shape = dense(a), _making.as_shape(shape)
    if order != "C":
        raise TypeError('a program reshapes only in C order; for "F", write x.T.reshape(shape[::-1]).T')
    free = [k for k in range(len(shape)) if _core.is_known(shape[k]) and shape[k] == -1]
    if free:
        rest = product(shape[: free[0]] + shape[free[0] + 1 :])
        if len(free) > 1 or rest == 0:
            raise ValueError("the size that -1 stands for is ambiguous")
        shape = shape[: free[0]] + (a.size // rest,) + shape[free[0] + 1 :]
    return _core.reshaped(a, shape, False)


def ravel(a: Value, order: Value = "C") -> Value:
    if order not in ("C", "F"):
        raise TypeError('a program ravels in "C" or "F" order')
    if _core.kind(a) == "selection" and a.ndim == 1:
        return a
    a = dense(a)
    return _core.reshaped(a if order == "C" else a.T, (a.size,), True)


def transpose(a: Value, axes: Value = None) -> Value:
    a = dense(a)
    axes = tuple(range(a.ndim))[::-1] if axes is None else checked_axes(axes, a.ndim)
    if sorted(axes) != list(range(a.ndim)):
        raise TypeError("the axes must name each of the array's once")
    return _core.rearranged(a, [axes.index(axis) for axis in range(a.ndim)], a.ndim)


def swapaxes(a: Value, axis1: Value, axis2: Value) -> Value:
    a = dense(a)
    one, other = checked_axes((axis1, axis2), a.ndim)
    return _core.rearranged(a, [other if k == one else one if k == other else k for k in range(a.ndim)], a.ndim)


def moveaxis(a: Value, source: Value, destination: Value) -> Value:
    a = dense(a)
    source, destination = checked_axes(source, a.ndim), checked_axes(destination, a.ndim)
    order = [axis for axis in range(a.ndim) if axis not in source]
    for to, axis in sorted(zip(destination, source, strict=True), key=lambda pair: pair[0]):
        order.insert(to, axis)
    return transpose(a, order)


def squeeze(a: Value, axis: Value = None) -> Value:
    a = dense(a)
    gone = [k for k in range(a.ndim) if a.shape[k] == 1] if axis is None else checked_axes(axis, a.ndim)
    kept = [k for k in range(a.ndim) if k not in gone]
    return _core.rearranged(a, [kept.index(k) if k in kept else -1 for k in range(a.ndim)], len(kept))


def expand_dims(a: Value, axis: Value) -> Value:
    a = dense(a)
    rank = a.ndim + len(_making.as_shape(axis))
    new = checked_axes(axis, rank)
    kept = [k for k in range(rank) if k not in new]
    if len(kept) != a.ndim:
        raise TypeError("an axis is given twice")
    return _core.rearranged(a, kept, rank)


def with_rank(a: Value, rank: Value) -> Value:
    a = dense(a)
    return a if a.ndim >= rank else a[(None,) * (rank - a.ndim)]


def atleast_1d(a: Value) -> Value:
    return with_rank(a, 1)


def atleast_2d(a: Value) -> Value:
    return with_rank(a, 2)


def broadcast_to(array: Value, shape: Value) -> Value:
    return _core.broadcast(dense(array), _making.as_shape(shape))


def broadcast_arrays(*arrays: Value) -> Value:
    common = False
    for a in arrays:
        common = _core.where(common, _making.asarray(a), False)
    return tuple([broadcast_to(a, _core.shape(common)) for a in arrays])


def flip(m: Value, axis: Value = None) -> Value:
    m = dense(m)
    axes = checked_axes(axis, m.ndim)
    return m[tuple([slice(None, None, -1 if k in axes else None) for k in range(m.ndim)])]


def flipud(m: Value) -> Value:
    return flip(m, 0)


def fliplr(m: Value) -> Value:
    return flip(m, 1)


def roll(a: Value, shift: Value, axis: Value = None) -> Value:
    a = dense(a)
    if axis is None:
        return _core.reshaped(roll(flat(a), shift, 0), a.shape, False)
    axes = checked_axes(axis, a.ndim)
    shifts = tuple(shift) if _core.kind(shift) == "array" and shift.ndim == 1 else _making.as_shape(shift)
    count = max(len(axes), len(shifts))
    for by, one in zip(shifts * (count // len(shifts)), axes * (count // len(axes)), strict=True):
        a = _core.rolled(a, by, one)
    return a


def take(a: Value, indices: Value, axis: Value = None) -> Value:
    a = dense(a)
    taken = (
        flat(a)[_making.asarray(indices)]
        if axis is None
        else a[along(checked_axis(axis, a.ndim), _making.asarray(indices))]
    )
    return _making.array(taken) if taken.ndim else taken[()]


def take_along_axis(arr: Value, indices: Value, axis: Value = -1) -> Value:
    axis = checked_axis(axis, arr.ndim)
    return arr[
        tuple(
            [
                indices if k == axis else _core.rearranged(_core.counting(arr.shape[k]), (k,), arr.ndim)
                for k in range(arr.ndim)
            ]
        )
    ]


def diagonal(a: Value, offset: Value = 0, axis1: Value = 0, axis2: Value = 1) -> Value:
    view = _diagonal(moveaxis(a, (axis1, axis2), (-2, -1)), offset)
    return _core.broadcast(view, view.shape)


def _diagonal(a: Value, offset: Value) -> Value:
    a = a[..., max(-offset, 0) :, max(offset, 0) :]
    count = min(a.shape[-2], a.shape[-1])
    if _core.is_known(a.shape[-2] - a.shape[-1]) and a.shape[-2] == a.shape[-1]:
        count = a.shape[-1]
    return _core.rearranged(a[..., :count, :count], (*range(a.ndim - 1), a.ndim - 2), a.ndim - 1)


def fill_diagonal(a: Value, val: Value) -> Value:
    if a.ndim != 2:
        raise TypeError("in a program, np.fill_diagonal needs a matrix")
    _diagonal(a, 0)[...] = val


def diag(v: Value, k: Value = 0) -> Value:
    v = dense(v)
    if v.ndim == 2:
        return diagonal(v, k)
    if v.ndim != 1:
        raise TypeError("np.diag needs a vector or a matrix, not ", v)
    matrix = _making.zeros((len(v) + abs(k),) * 2, v.dtype)
    _diagonal(matrix, k)[...] = v
    return matrix


def tril(m: Value, k: Value = 0) -> Value:
    m = dense(m)
    return _core.where(_making.tri(m.shape[-min(m.ndim, 2)], m.shape[-1], k, bool), m, m.dtype.type(0))


def triu(m: Value, k: Value = 0) -> Value:
    m = dense(m)
    return _core.where(_making.tri(m.shape[-min(m.ndim, 2)], m.shape[-1], k - 1, bool), m.dtype.type(0), m)
