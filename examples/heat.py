"""Steady heat in a plate whose top edge is held at `top`, by Jacobi relaxation.

CONVERGED means that no cell is further from the steady state than `tolerance` times the largest value on the edges. The
error can be 0.3 (n - 1)^2 times the change of the last pass.
"""

import numpy as np
from reprise import F64, iterate


def heat(u: F64["n", "n"], top=100.0, tolerance=1e-4, max_iterations=1_000_000):
    u[0] = top
    size = max(abs(edge).max() for edge in (u[0], u[-1], u[:, 0], u[:, -1])) or abs(u).max()
    growth = 0.3 * (len(u) - 1) ** 2
    rounding = 2 * np.finfo(u.dtype).eps * size
    assert 2 * growth * rounding <= tolerance * size or not np.isfinite(size), "rounding does not allow this tolerance"
    error = np.float64(0)
    for _ in iterate(
        max_iterations, until=lambda: error <= tolerance * size, min_iterations=1, monitors={"error": lambda: error}
    ):
        old = u.copy()
        u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
        error = growth * (abs(u - old).max() + rounding)
