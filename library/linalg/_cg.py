"""The conjugate gradient method."""

import numpy as np
from reprise.linalg._referee import Array, Operator, as_function, length_of, referee


def cg(
    A: Operator,
    b: Array,
    x: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 100_000,
) -> None:
    """Solves A x = b in place, for Hermitian positive definite A and M."""
    r, passes, advance, due, refresh = referee("cg", A, b, x, rtol, atol, max_iterations)
    apply, precondition = as_function(A), as_function(M)
    p, length = np.zeros_like(x), length_of(r)
    before = length * np.inf
    for _ in passes:
        z = precondition(r)
        rz = length * length if M is None else np.vdot(r, z).real
        p[...] = z + rz / before * p
        q = apply(p)
        curvature = np.vdot(p, q).real
        indefinite = (curvature <= 0) | (rz <= 0)
        alpha = rz / np.where(indefinite, np.inf, curvature)
        advance(alpha, p)
        r -= alpha * q
        before, length = rz, length_of(r)
        if due(length) | indefinite:
            assert not indefinite, "A or M is not positive definite"
            refresh()
            before, length = before * np.inf, length_of(r)
