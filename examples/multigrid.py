"""Poisson's equation on the unit square, which is 0 at its edges, by CG around a geometric V-cycle.

The side is one more than a multiple of 16. CONVERGED is as in cg.py.
"""

import numpy as np
from cg import solve
from reprise import F64

LEVELS = 5


def multigrid(u: F64["n", "n"], load=1.0, rtol=1e-8, max_iterations=1000):
    f = np.zeros_like(u)
    f[1:-1, 1:-1] = load / (len(u) - 1) ** 2
    u[0] = u[-1] = u[:, 0] = u[:, -1] = 0
    solve(laplacian, f, u, rtol, max_iterations, lambda r: cycle(r, LEVELS))


def laplacian(u):
    out = np.zeros_like(u)
    out[1:-1, 1:-1] = 4 * u[1:-1, 1:-1] - u[2:, 1:-1] - u[:-2, 1:-1] - u[1:-1, 2:] - u[1:-1, :-2]
    return out


def smooth(u, f, sweeps):
    for _ in range(sweeps):
        u += 0.2 * (f - laplacian(u))


def restrict(r):
    rows = r[1:-2:2] + 2 * r[2:-1:2] + r[3::2]
    return np.pad(rows[:, 1:-2:2] + 2 * rows[:, 2:-1:2] + rows[:, 3::2], 1) / 4


def prolong(coarse):
    side = 2 * len(coarse) - 1
    fine = np.zeros((side, side))
    fine[::2, ::2] = coarse
    fine[1::2, ::2] = (coarse[:-1] + coarse[1:]) / 2
    fine[:, 1::2] = (fine[:, :-1:2] + fine[:, 2::2]) / 2
    return fine


def cycle(f, levels):
    u = np.zeros_like(f)
    if levels == 1:
        smooth(u, f, 100)
        return u
    smooth(u, f, 2)
    u += prolong(cycle(restrict(f - laplacian(u)), levels - 1))
    smooth(u, f, 2)
    return u
