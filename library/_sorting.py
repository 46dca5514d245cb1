"""NumPy's functions that sort, search and count."""

import _core
import _making
import _objects
import _reductions
import _shaping
from _core import Value


def _before(a: Value, b: Value) -> Value:
    """NaN comes last."""
    return (a < b) | (_core.is_nan(b) & ~_core.is_nan(a))


def _sift(values: Value, order: Value, root: Value, end: Value) -> Value:
    while 2 * root + 1 < end:
        child = 2 * root + 1
        if child + 1 < end and _precedes(values, order, child, child + 1):
            child += 1
        if not _precedes(values, order, root, child):
            break
        _exchange(values, order, root, child)
        root = child


def _precedes(values: Value, order: Value, i: Value, j: Value) -> Value:
    return _before(values[i], values[j]) | (~_before(values[j], values[i]) & (order[i] < order[j]))


def _exchange(values: Value, order: Value, i: Value, j: Value) -> Value:
    values[i], values[j] = values[j], values[i]
    order[i], order[j] = order[j], order[i]


def _in_one_thread(rows: Value, wants_order: Value) -> Value:
    """A heap sort, which positions make stable."""
    orders = _making.empty(rows.shape, int)
    length = rows.shape[1]
    for row in range(len(rows)):
        values, order = rows[row], orders[row]
        for k in range(length):
            order[k] = k
        # The first steps build the heap, and each later one takes its top off.
        for step in range(length + length // 2 - 1, 0, -1):
            if step < length:
                _exchange(values, order, 0, step)
            _sift(values, order, max(step - length, 0), min(step, length))
    return orders if wants_order else rows


def _by_radix(rows: Value, wants_order: Value, several: Value) -> Value:
    # Where the length varies, the rest is filled with what comes last.
    count, length = _core.bounds(rows)
    wide = _making.int32 if _making.bits_of(rows.dtype) < 32 else rows.dtype
    last = _making.nan if _objects.is_float(rows) else _making.iinfo(wide).max
    keys = _making.full((count, length), last, wide)
    keys[: len(rows), : rows.shape[1]] = _core.where(_core.is_nan(rows), last, _core.cast(rows, wide))
    row_numbers, order = _making.indices((count, length))
    columns = [row_numbers.ravel()] * several + [keys.ravel()] + [order.ravel()] * wants_order
    return _core.sort(1 + several, columns)[-1].reshape(count, length)[: len(rows), : rows.shape[1]]


def _sorted(a: Value, axis: Value, wants_order: Value) -> Value:
    a = _shaping.dense(a)
    if axis is None:
        a, axis = _shaping.flat(a), 0
    rows, restored = _reductions.rows_of(a, axis)
    result = _making.empty(rows.shape, int if wants_order else a.dtype)
    if _core.inside_prange() or (
        not _core.is_known(rows.size) and rows.size < _shaping.product(_core.bounds(rows)) // 16
    ):
        result[...] = _in_one_thread(rows, wants_order)
    else:
        result[...] = _by_radix(rows, wants_order, a.ndim > 1)
    return restored(result)


def sort(a: Value, axis: Value = -1, kind: Value = None, *, stable: Value = None) -> Value:
    return _sorted(a, axis, False)


def argsort(a: Value, axis: Value = -1, kind: Value = None, *, stable: Value = None) -> Value:
    return _sorted(a, axis, True)


def _search(a: Value, value: Value, side: Value) -> Value:
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) // 2
        if _before(a[middle], value) if side == "left" else not _before(value, a[middle]):
            low = middle + 1
        else:
            high = middle
    return _making.int64(low)


def searchsorted(a: Value, v: Value, side: Value = "left") -> Value:
    a, v = _shaping.dense(a), _shaping.dense(v)
    if side not in ("left", "right") or a.ndim != 1:
        raise TypeError('np.searchsorted needs a vector, and the side "left" or "right"')
    if v.ndim == 0:
        return _search(a, v[()], side)
    values = _shaping.flat(v)
    found = _making.empty(len(values), int)
    for k in _core.make("prange", (0, len(values), 1)):
        found[k] = _search(a, values[k], side)
    return found.reshape(v.shape)


def bincount(x: Value, weights: Value = None, minlength: Value = None) -> Value:
    if minlength is None:
        raise TypeError("a replay allocates nothing, so np.bincount needs minlength, which must be above every value")
    x = _making.asarray(x)
    if x.ndim != 1 or _objects.is_float(x):
        raise TypeError("np.bincount needs a vector of integers, not ", x)
    x = _making.asarray(x, int)
    _core.require(
        ((x >= 0) & (x < minlength)).all(), "np.bincount has met a value that is negative, or not below minlength"
    )
    counts = _making.zeros(minlength, int if weights is None or (_core.is_known(len(x)) and len(x) == 0) else float)
    _core.add_at(counts, x, 1 if weights is None else weights)
    return counts
