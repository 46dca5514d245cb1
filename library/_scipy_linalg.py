"""What `import scipy.linalg` gives."""

import _core
import _elimination
import _reductions
import _shaping
import _ufuncs
from _core import Value


def solve_triangular(
    a: Value,
    b: Value,
    trans: Value = 0,
    lower: Value = False,
    unit_diagonal: Value = False,
    overwrite_b: Value = False,
    check_finite: Value = True,
) -> Value:
    a, b = _shaping.dense(_reductions.real(a)), _shaping.dense(_reductions.real(b))
    if a.ndim < 2 or b.ndim == 0 or a.shape[-2] != a.shape[-1] or b.shape[-min(b.ndim, 2)] != a.shape[-1]:
        raise ValueError("shape mismatch: solve_triangular cannot solve ", a, " for ", b)
    if check_finite and not (_ufuncs.isfinite(a).all() and _ufuncs.isfinite(b).all()):
        raise RuntimeError("scipy.linalg.solve_triangular: an operand has a NaN or an infinity")
    if not unit_diagonal and (_shaping.diagonal(a, 0, -2, -1) == 0).any():
        raise RuntimeError("scipy.linalg.solve_triangular: the matrix is singular")
    how = {0: "N", 1: "T", 2: "C"}.get(trans, trans)
    if how not in ("N", "T", "C"):
        raise TypeError('trans is 0, 1, 2, "N", "T" or "C"')
    a = a if how == "N" else a.mT if how == "T" else a.conj().mT
    x = _elimination.triangular(a, b[:, None] if b.ndim == 1 else b, bool(lower) == (how == "N"), unit_diagonal)
    return x[..., 0].copy() if b.ndim == 1 else _core.laid_out(x, False)
