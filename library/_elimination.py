"""Dense factorisations as generated code. Each step is over whole arrays, whose first axes are the batch."""

import _core
import _making
import _reductions
import _ufuncs
from _core import Value


def _row(a: Value, k: Value) -> Value:
    return a[..., k, :][..., None, :]


def _column(a: Value, k: Value) -> Value:
    return a[..., k][..., None]


def _spread(b: Value, a: Value) -> Value:
    """A copy of `b` for each matrix of the batch."""
    return _core.where(True, b, _making.zeros((*a.shape[:-2], 1, 1), a.dtype))


def triangular(a: Value, b: Value, lower: Value, unit: Value) -> Value:
    """Solves with one triangle of `a`, for the columns of `b`."""
    n = a.shape[-1]
    rows = _core.counting(n)[:, None]
    x = _spread(b, a)
    for step in range(n):
        k = step if lower else n - 1 - step
        known = _row(x, k) if unit else _row(x, k) / _column(_row(a, k), k)
        x[...] = _core.where(
            rows == k, known, _core.where(rows > k if lower else rows < k, x - _column(a, k) * known, x)
        )
    return x


def eliminated(a: Value, b: Value) -> Value:
    """Gauss's method with row exchanges. It gives U, `b` after the same steps, and the sign of the exchanges."""
    rows = _core.counting(a.shape[-1])[:, None]
    both = [a.copy()] if b is None else [a.copy(), _spread(b, a)]
    sign = _making.ones(a.shape[:-2])
    for k in range(a.shape[-1]):
        column = _column(both[0], k).copy()
        best = _reductions.argmax(_core.where(rows >= k, abs(column), -1), -2, keepdims=True)
        pivot = _core.where(rows == best, column, 0).sum(axis=-2, keepdims=True)
        factors = _core.where((rows > k) & (pivot != 0), _core.where(rows == best, _row(column, k), column) / pivot, 0)
        for part in both:
            top = _core.where(rows == best, part, 0).sum(axis=-2, keepdims=True)
            part[...] = _core.where(rows == k, top, _core.where(rows == best, _row(part, k), part) - factors * top)
        sign *= _core.where(best[..., 0, 0] == k, 1, -1)
    return both[0], both[-1], sign


def cholesky(a: Value) -> Value:
    """From the lower triangle. Unless `a` is definite, the diagonal has a 0 or a NaN."""
    positions = _core.counting(a.shape[-1])
    a = a.copy()
    for k in range(a.shape[-1]):
        root = _ufuncs.sqrt(_column(_row(a, k), k).real)
        column = _core.where(
            positions[:, None] > k, _column(a, k) / root, _core.where(positions[:, None] == k, root, 0)
        )
        a[...] = _core.where(positions == k, column, _core.where(positions > k, a - column * column.conj().mT, a))
    return a


def _reflect(a: Value, v: Value, factor: Value) -> Value:
    a -= v * (factor * (v.conj() * a).sum(axis=-2, keepdims=True))


def householder(a: Value, columns: Value) -> Value:
    """That many columns of Q, or None, and an array with R in its upper triangle. The signs are LAPACK's."""
    rows, count = _core.counting(a.shape[-2])[:, None], min(a.shape[-2], a.shape[-1])
    a, vectors, factors = a.copy(), _making.empty_like(a), _making.empty((*a.shape[:-2], 1, a.shape[-1]), a.dtype)
    for k in range(count):
        first = _column(_row(a, k), k).copy()
        below = _reductions.norm(_core.where(rows > k, _column(a, k), 0), axis=-2, keepdims=True)
        idle = (below == 0) & (first.imag == 0)
        length = -_ufuncs.copysign(_ufuncs.hypot(abs(first), below), first.real)
        v = _core.where(rows == k, 1, _core.where((rows < k) | idle, 0, _column(a, k) / (first - length)))
        factor = _core.where(idle, 0, (length - first) / length)
        _reflect(a, v, factor.conj())
        a[..., k, k] = _core.where(idle, first, length)[..., 0, 0]
        vectors[..., k], factors[..., k] = v[..., 0], factor[..., 0]
    if columns is None:
        return None, a
    q = _making.full((*a.shape[:-1], columns), rows == _core.counting(columns), a.dtype)
    for k in range(count - 1, -1, -1):
        _reflect(q, _column(vectors, k), _column(factors, k))
    return q, a
