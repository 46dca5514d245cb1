"""Dense factorisations of float64 and complex128: by a library if they are large, and else by generated code.

The libraries are column-major, so they are given the transposes.
"""

import _core
import _elimination
import _jacobi
import _making
import _routines
import _shaping
from _core import Value


def _for_library(routine: Value, a: Value, *others: Value) -> Value:
    m, n = a.shape[-2:]
    if not _routines.suits(routine, min(m, n), _shaping.product(a.shape[:-2]), a, *others):
        return False
    # A call cannot be cut short, and counts in 32 bits.
    return float(m) * n * min(m, n) <= 2**36 and all(x.shape[-2] * x.shape[-1] <= 2**28 for x in (a, *others))


def _run(routine: Value, a: Value, *others: Value) -> Value:
    """Gives what becomes of `a`, and whether all went well."""
    data = _routines.packed(a.mT, 2)
    status = _making.zeros(len(data), _making.int32)
    _core.routine(routine, (status, data, *others))
    return _matrices(data, a), (status == 0).all()


def _matrices(data: Value, like: Value) -> Value:
    return _routines.unpacked(data, like.shape[:-2], like.dtype).mT


def _blank(a: Value, dtype: Value, *shape: Value) -> Value:
    return _routines.blank((_shaping.product(a.shape[:-2]), *shape), dtype)


def _diagonal(a: Value) -> Value:
    return _shaping.diagonal(a, 0, -2, -1)


def solve(a: Value, b: Value) -> Value:
    """Also gives whether `a` is regular."""
    if not _for_library("solve", a, b) or b.shape[:-2] != a.shape[:-2]:
        u, y, _ = _elimination.eliminated(a, b)
        return _elimination.triangular(u, y, False, False), (_diagonal(u) != 0).all()
    x = _routines.packed(b.mT, 2)
    _, regular = _run("solve", a, _blank(a, _making.int32, a.shape[-1]), x)
    return _matrices(x, a), regular


def determinant(a: Value) -> Value:
    n = a.shape[-1]
    if _for_library("solve", a):
        pivots = _blank(a, _making.int32, n)
        u, _ = _run("solve", a, pivots, _blank(a, a.dtype, 0, n))
        sign = _core.where(pivots == _core.counting(n) + 1, 1.0, -1.0).prod(axis=-1).reshape(a.shape[:-2])
    else:
        u, _, sign = _elimination.eliminated(a, None)
    # The product of the sizes may be in range although a part of it is not.
    pivots = _diagonal(u)
    size = _core.apply("Exp", _core.apply("Log", abs(pivots)).sum(axis=-1))
    return sign * _core.apply("Sign", pivots).prod(axis=-1) * size


def cholesky(a: Value) -> Value:
    """Also gives whether `a` is definite."""
    if _for_library("cholesky", a):
        factor, definite = _run("cholesky", a)
        return _shaping.tril(factor), definite
    factor = _elimination.cholesky(a)
    return factor, (_diagonal(factor).real > 0).all()


def qr(a: Value, columns: Value) -> Value:
    """That many columns of Q, or None, and an array with R in its upper triangle."""
    m, n = a.shape[-2:]
    if not _for_library("reflect", a) or (columns is not None and columns * m > 2**24 and columns > n):
        return _elimination.householder(a, columns)
    factors = _blank(a, a.dtype, min(m, n))
    r, _ = _run("reflect", a, factors)
    if columns is None:
        return None, r
    reflections = r[..., _core.apply("Minimum", _core.counting(columns), n - 1)]
    return _run("expand", reflections, factors)[0], r


def eigh(a: Value) -> Value:
    """Of a whole Hermitian matrix. Also gives whether it has converged."""
    if not _for_library("eigh", a):
        return (*_jacobi.eigh(a), True)
    values = _blank(a, _making.float64, a.shape[-1])
    vectors, converged = _run("eigh", a, values)
    return _routines.unpacked(values, a.shape[:-2], values.dtype), vectors, converged


def svd(a: Value) -> Value:
    """Of one matrix: U, the values in any order, V, and whether it has converged."""
    if not _for_library("svd", a):
        return (*_jacobi.svd(a), True)
    m, n = a.shape
    values, u, adjoint = (
        _blank(a, _making.float64, min(m, n)),
        _blank(a, a.dtype, min(m, n), m),
        _blank(a, a.dtype, n, min(m, n)),
    )
    _, converged = _run("svd", a, values, u, adjoint)
    return _matrices(u, a), values[0], _matrices(adjoint, a).conj().T, converged
