"""What `import numpy.linalg` gives. As NumPy does, it computes in double precision."""

import _complex
import _core
import _factors
import _jacobi
import _making
import _reductions
import _shaping
import _ufuncs
from _core import Value

norm = _reductions.norm


def _insist(holds: Value, name: Value, cause: Value) -> Value:
    if not holds:
        raise RuntimeError(name, ": ", cause)


def _operands(name: Value, *given: Value, square: Value = True) -> Value:
    """The type of the result, and then the operands in that of the work."""
    arrays = [_shaping.dense(_reductions.real(x)) for x in given]
    if arrays[0].ndim < 2:
        raise TypeError(name, " needs a matrix, not ", arrays[0])
    if square and arrays[0].shape[-2] != arrays[0].shape[-1]:
        raise ValueError(name, " needs a square matrix, not ", arrays[0])
    _insist(_ufuncs.isfinite(arrays[0]).all(), name, "the matrix has a NaN or an infinity")
    dtype = _core.result_type(*arrays)
    return dtype, *[_making.asarray(x, _core.result_type(dtype, _making.float64)) for x in arrays]


def _fresh(x: Value, dtype: Value) -> Value:
    return _making.array(x, dtype, order="C")


def _solved(name: Value, a: Value, b: Value) -> Value:
    if b.ndim < 2 or b.shape[-2] != a.shape[-1]:
        raise ValueError("shape mismatch: ", name, " cannot solve ", a, " for ", b)
    x, regular = _factors.solve(a, b)
    _insist(regular, name, "the matrix is singular")
    return x


def solve(a: Value, b: Value) -> Value:
    dtype, a, b = _operands("np.linalg.solve", a, b)
    x = _solved("np.linalg.solve", a, b[:, None] if b.ndim == 1 else b)
    return _fresh(x[..., 0] if b.ndim == 1 else x, dtype)


def inv(a: Value) -> Value:
    dtype, a = _operands("np.linalg.inv", a)
    return _fresh(_solved("np.linalg.inv", a, _making.full(a.shape, _making.eye(a.shape[-1]), a.dtype)), dtype)


def det(a: Value) -> Value:
    dtype, a = _operands("np.linalg.det", a)
    return _core.cast(_factors.determinant(a), dtype)


def _hermitian(a: Value, lower: Value) -> Value:
    """The whole matrix that one triangle stands for."""
    a = _shaping.dense(a)
    if a.ndim < 2 or a.shape[-2] != a.shape[-1]:
        return a
    k = _core.counting(a.shape[-1])
    return _core.where(k == k[:, None], a.real, _core.where((k < k[:, None]) == lower, a, a.conj().mT))


def cholesky(a: Value, *, upper: Value = False) -> Value:
    dtype, a = _operands("np.linalg.cholesky", _hermitian(a, not upper))
    factor, definite = _factors.cholesky(a)
    _insist(definite, "np.linalg.cholesky", "the matrix is not positive definite")
    return _fresh(factor.conj().mT if upper else factor, dtype)


def qr(a: Value, mode: Value = "reduced") -> Value:
    if mode not in ("reduced", "complete", "r"):
        raise TypeError('in a program, the modes of np.linalg.qr are "reduced", "complete" and "r"')
    dtype, a = _operands("np.linalg.qr", a, square=False)
    m, n = a.shape[-2:]
    rows = m if mode == "complete" or m <= n else n
    q, r = _factors.qr(a, None if mode == "r" else rows)
    r = _fresh(_shaping.triu(r[..., :rows, :]), dtype)
    return r if q is None else (_fresh(q, dtype), r)


def eigh(a: Value, UPLO: Value = "L") -> Value:
    if UPLO not in ("L", "U"):
        raise TypeError('UPLO is "L" or "U"')
    dtype, a = _operands("np.linalg.eigh", _hermitian(a, UPLO == "L"))
    values, vectors, converged = _factors.eigh(a)
    _insist(converged, "np.linalg.eigh", "it has not converged")
    return _fresh(values, _complex.real_type(dtype)), _fresh(vectors, dtype)


def eigvalsh(a: Value, UPLO: Value = "L") -> Value:
    return eigh(a, UPLO)[0]


def lstsq(a: Value, b: Value, rcond: Value = None) -> Value:
    dtype, a, b = _operands("np.linalg.lstsq", a, b, square=False)
    if a.ndim != 2 or b.ndim not in (1, 2) or len(b) != len(a):
        raise ValueError("shape mismatch: np.linalg.lstsq cannot solve ", a, " for ", b)
    (m, n), sides, real = a.shape, b[:, None] if b.ndim == 1 else b, _complex.real_type(dtype)
    u, values, v, converged = _factors.svd(a)
    _insist(converged, "np.linalg.lstsq", "it has not converged")
    eps = float(_making.finfo(float).eps)
    cut = eps * max(m, n) if rcond is None else _core.where(rcond < 0, eps / 2, rcond)
    kept = values > cut * _reductions.norm(values, _making.inf)
    x = v @ _core.where(kept[:, None], u.conj().T @ sides / values[:, None], 0)
    rank, misfit = kept.sum(), _reductions.squared_size(sides - a @ x).sum(axis=0)
    return (
        _fresh(x[:, 0] if b.ndim == 1 else x, dtype),
        _fresh(misfit, real)[: len(misfit) * int((rank == n) & (m > n))],
        _making.int32(rank),
        _fresh(values[_jacobi.order_of(-values)], real)[: min(m, n)],
    )
