"""Eigenvalues and singular values as generated code, by Jacobi's rotations.

In step t, each index i is paired with (t - i) % n. So all pairs of a step turn at once, and n steps make a sweep.
"""

import _core
import _making
import _reductions
import _shaping
import _ufuncs
from _core import Value

_EPS = 2.0**-52
_MOST_SWEEPS = 60


def _rotation(diagonal: Value, coupling: Value, partner: Value, turns: Value) -> Value:
    """Each index's cosine and sine, which take the coupling with its partner to 0 where it `turns`."""
    size = abs(coupling)
    gap = (diagonal[..., partner] - diagonal) / 2
    side = _core.where(gap == 0, _ufuncs.sign(partner - _core.counting(len(partner))), _ufuncs.sign(gap))
    tangent = side * size / (abs(gap) + _ufuncs.hypot(gap, size))
    cosine = _core.where(turns, 1 / _ufuncs.sqrt(1 + tangent * tangent), 1)
    return cosine[..., None, :], _core.where(turns, tangent * cosine * (coupling / size), 0)[..., None, :]


def _turn(a: Value, partner: Value, cosine: Value, sine: Value) -> Value:
    a[...] = cosine * a - sine.conj() * a[..., partner]


def _identity(a: Value) -> Value:
    return _making.full((*a.shape[:-2], a.shape[-1], a.shape[-1]), _making.eye(a.shape[-1]), a.dtype)


def order_of(values: Value) -> Value:
    """np.argsort along the last axis, without a library call."""
    k = _core.counting(values.shape[-1])
    own, other = values[..., None], values[..., None, :]
    rank = ((other < own) | ((other == own) & (k < k[:, None]))).sum(axis=-1)
    return _core.where(rank[..., None, :] == k[:, None], k, 0).sum(axis=-1)


def eigh(a: Value) -> Value:
    """Of a whole Hermitian matrix."""
    n = a.shape[-1]
    k = _core.counting(n)
    a, vectors = a.copy(), _identity(a)
    least = _EPS / 4 * _reductions.norm(a, axis=(-2, -1))[..., None] / max(n, 1)
    for _ in range(_MOST_SWEEPS):
        if not ((k != k[:, None]) & (abs(a + a.conj().mT) / 2 > least[..., None])).any():
            break
        for step in range(n):
            partner = (step - k) % max(n, 1)
            coupling = (a[..., k, partner] + a[..., partner, k].conj()) / 2
            turns = (partner != k) & (abs(coupling) > least)
            cosine, sine = _rotation(a[..., k, k].real, coupling, partner, turns)
            _turn(vectors, partner, cosine, sine)
            _turn(a, partner, cosine, sine)
            _turn(a.mT, partner, cosine, sine.conj())
            a[...] = _core.where(turns[..., None] & (k == partner[:, None]), 0, a)
    values = a[..., k, k].real
    order = order_of(values)
    return _shaping.take_along_axis(values, order), _shaping.take_along_axis(vectors, order[..., None, :])


def svd(a: Value) -> Value:
    """Of one matrix: U, the values and V, with a column for each of a's and in no order."""
    m, n = a.shape
    k = _core.counting(n)
    unit = _ufuncs.maximum(_reductions.norm(a), 1e-300)
    a, vectors = a / unit, _identity(a)
    for _ in range(_MOST_SWEEPS):
        turned = False
        for step in range(n):
            partner = (step - k) % max(n, 1)
            squares, products = _reductions.squared_size(a).sum(axis=0), (a.conj() * a[:, partner]).sum(axis=0)
            coupling = (products + products[partner].conj()) / 2
            turns = (partner != k) & (_ufuncs.minimum(squares, squares[partner]) > (_EPS / 64) ** 2)
            turns &= abs(coupling) > _EPS * _ufuncs.sqrt(squares * squares[partner] * m)
            cosine, sine = _rotation(squares, coupling, partner, turns)
            _turn(vectors, partner, cosine, sine)
            _turn(a, partner, cosine, sine)
            turned = turned | bool(turns.any())
        if not turned:
            break
    values = _reductions.norm(a, axis=0)
    return _core.where(values > 0, a / values, 0), values * unit, vectors
