"""NumPy's products."""

import _core
import _making
import _reductions
import _shaping
import _ufuncs
from _core import Value


def _contract(a: Value, a_labels: Value, b: Value, b_labels: Value, kept: Value) -> Value:
    """Labels may be anything. Those that are not kept are summed over."""
    labels = list(kept)
    for label in (*a_labels, *b_labels):
        if label not in labels:
            labels.append(label)
    return _core.contract(
        a, [labels.index(one) for one in a_labels], b, [labels.index(one) for one in b_labels], len(kept)
    )


def matmul(x1: Value, x2: Value, out: Value = None) -> Value:
    if _core.kind(x1) == "selection" and x1.ndim == 1 and x2.ndim == 1:
        return _ufuncs.deliver(_reductions.sum(x1 * x2, dtype=_core.result_type(x1, x2)), out)
    a, b = _shaping.dense(x1), _shaping.dense(x2)
    left, right = a.ndim, b.ndim
    if left == 0 or right == 0:
        raise TypeError('"@" needs arrays with axes; a number multiplies with "*"')
    batch = max(left, right, 2) - 2
    rank = batch + (left > 1) + (right > 1)
    a_labels = (*range(batch + 2 - left, batch + 1), rank) if left > 1 else (rank,)
    b_labels = (*range(batch + 2 - right, batch), rank, rank - 1) if right > 1 else (rank,)
    return _ufuncs.deliver(_core.laid_out(_core.contract(a, a_labels, b, b_labels, rank), batch == 0), out)


def tensordot(a: Value, b: Value, axes: Value = 2) -> Value:
    return _making.asarray(_paired(a, b, axes))


def _paired(a: Value, b: Value, axes: Value) -> Value:
    a, b = _shaping.dense(a), _shaping.dense(b)
    if _core.kind(axes) not in ("tuple", "list"):
        axes = tuple(range(-axes, 0)), tuple(range(axes))
    left, right = _shaping.checked_axes(axes[0], a.ndim), _shaping.checked_axes(axes[1], b.ndim)
    if len(left) != len(right):
        raise TypeError("both operands must give as many axes")
    b_labels = [left[right.index(k)] if k in right else a.ndim + k for k in range(b.ndim)]
    kept = [label for label in (*range(a.ndim), *b_labels) if label not in left]
    return _core.laid_out(_contract(a, tuple(range(a.ndim)), b, b_labels, kept), True)


def dot(a: Value, b: Value, out: Value = None) -> Value:
    if _core.kind(a) == "sparse" or _core.kind(b) == "sparse":
        raise TypeError("NumPy's dot takes no sparse matrix; write A @ x")
    a, b = _making.asarray(a), _making.asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        return _ufuncs.multiply(a, b, out)
    if b.ndim <= 2:
        return matmul(a, b, out)
    return _ufuncs.deliver(_paired(a, b, (-1, -2)), out)


def inner(a: Value, b: Value) -> Value:
    if not _core.shape(a) or not _core.shape(b):
        return dot(a, b)
    return _paired(a, b, (-1, -1))


def vdot(a: Value, b: Value) -> Value:
    a, b = _making.asarray(a).conj(), _making.asarray(b)
    if a.ndim > 1 and a.shape == b.shape:
        return _paired(a, b, a.ndim)
    return matmul(_shaping.flat(a), _shaping.flat(b))


def outer(a: Value, b: Value, out: Value = None) -> Value:
    return _ufuncs.multiply(_shaping.flat(_shaping.dense(a))[:, None], _shaping.flat(_shaping.dense(b)), out)


def cross(a: Value, b: Value, axisa: Value = -1, axisb: Value = -1, axisc: Value = -1, axis: Value = None) -> Value:
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = _shaping.moveaxis(a, axisa, -1), _shaping.moveaxis(b, axisb, -1)
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError("in a program, np.cross needs vectors of 3; for 2, write a[0] * b[1] - a[1] * b[0]")
    product = _core.rolled(a, -1, a.ndim - 1) * _core.rolled(b, 1, b.ndim - 1)
    return _shaping.moveaxis(product - _core.rolled(a, 1, a.ndim - 1) * _core.rolled(b, -1, b.ndim - 1), -1, axisc)


def trace(a: Value, offset: Value = 0, axis1: Value = 0, axis2: Value = 1, dtype: Value = None) -> Value:
    return _reductions.sum(_shaping.diagonal(a, offset, axis1, axis2), -1, dtype)


def _labels(term: Value, rank: Value) -> Value:
    """The axes that "..." stands for are numbered from their end."""
    parts = term.split("...")
    return [*parts[0], *range(len(parts[0]) + len(parts[-1]) - rank, 0), *parts[-1]] if len(parts) == 2 else [*term]


def einsum(
    subscripts: Value, *operands: Value, out: Value = None, dtype: Value = None, optimize: Value = False
) -> Value:
    if _core.kind(subscripts) != "text":
        raise TypeError("in a program, np.einsum takes its subscripts as a string")
    arrays = [_shaping.dense(operand) for operand in operands]
    arrays = [_making.asarray(a, _core.result_type(*arrays) if dtype is None else dtype) for a in arrays]
    sides = subscripts.replace(" ", "").split("->")
    terms = [_labels(term, a.ndim) for term, a in zip(sides[0].split(","), arrays, strict=True)]
    if [len(term) for term in terms] != [a.ndim for a in arrays]:
        raise TypeError("the subscripts do not give one letter for each axis")
    given = [label for term in terms for label in term]
    spread = list(range(min([0] + [label for label in given if _core.kind(label) == "int"]), 0))
    if len(sides) == 2:
        result = _labels(sides[1], len(sides[1]) - 3 + len(spread))
    else:
        result = spread + sorted([label for label in given if label not in spread and given.count(label) == 1])
    if [label for label in result + spread if label not in given or result.count(label) != 1]:
        raise TypeError('each letter of the result must stand there once and in an operand, and "..." must stay')

    value, labels = arrays[0], terms[0]
    for k in tuple(range(1, len(arrays))):
        needed = result + [label for term in terms[k + 1 :] for label in term]
        kept = [label for at, label in enumerate(needed) if label in labels + terms[k] and label not in needed[:at]]
        value, labels = _contract(value, labels, arrays[k], terms[k], kept), kept
    if len(arrays) == 1 and [label for label in labels if label not in result]:
        value = _contract(value, labels, _making.ones((), value.dtype), (), result)
    elif len(arrays) == 1:
        return _ufuncs.deliver(_core.rearranged(value, [result.index(label) for label in labels], len(result))[()], out)
    return _ufuncs.deliver(_core.laid_out(value, len(result) < 2), out)
