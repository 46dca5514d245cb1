"""Conjugate gradient for a symmetric positive definite A. x is the first guess and the answer.

CONVERGED means that the true residual, norm(b - A @ x), is at most rtol * norm(b).
"""

import numpy as np
from reprise import F64, Sparse, iterate


def cg(A: Sparse["n", "n"], b: F64["n"], x: F64["n"], rtol=1e-8, max_iterations=100_000):
    solve(lambda v: A @ v, b, x, rtol, max_iterations)


def solve(apply, b, x, rtol, max_iterations, precondition=None):
    """`apply` and `precondition` are functions of an array of b's shape."""
    size = np.sqrt(np.vdot(b, b))
    assert 1e-100 < size < 1e100 or not b.any(), "b must be scaled to between 1e-100 and 1e100"
    if size == 0:
        x[...] = 0
    r = b - apply(x)
    z = r if precondition is None else precondition(r)
    p, rz, residual = z.copy(), np.vdot(r, z), np.sqrt(np.vdot(r, r))
    # Rounding lets r drift from the true residual, so it aims lower.
    for _ in iterate(
        max_iterations, until=lambda: residual <= rtol * size / 2, monitors={"residual": lambda: residual}
    ):
        q = apply(p)
        alpha = rz / np.vdot(p, q)
        x += alpha * p
        r -= alpha * q
        z = r if precondition is None else precondition(r)
        rz, before = np.vdot(r, z), rz
        p = z + rz / before * p
        residual = np.sqrt(rz if precondition is None else np.vdot(r, r))
    assert np.linalg.norm(b - apply(x)) <= rtol * size, "A is singular, or too ill-conditioned for rtol"
