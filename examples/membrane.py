"""The lowest modes of an L-shaped membrane: three of the four unit squares around the origin, fixed at its edge.

`modes` has an n by n grid for each. The eigenvalues tend to 9.6397, 15.1973, 2 * pi**2, ... as an odd n grows.
"""

import numpy as np
from reprise import F64, Random, linalg


def membrane(modes: F64["count", "n", "n"], rtol=1e-8):
    count, n, _ = modes.shape
    k = np.arange(1, n + 1)
    inside = (2 * k[:, None] < n + 1) | (2 * k < n + 1)

    def stiffness(v):
        """Points outside are left alone, with an eigenvalue above all others."""
        grid = v.reshape(n, n)
        u = np.pad(grid * inside, 1)
        sums = np.where(inside, u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2], -4 * grid)
        return ((4 * grid - sums) * (n + 1) ** 2 / 4).ravel()

    # The preconditioner solves on the whole square, whose modes are sines.
    sines = np.sin(np.pi * np.outer(k, k) / (n + 1)) * np.sqrt(2 / (n + 1))
    line = 2 - 2 * np.cos(np.pi * k / (n + 1))

    def on_the_square(r):
        grid = r.reshape(n, n)
        spectrum = sines @ (grid * inside) @ sines / (line[:, None] + line)
        return np.where(inside, sines @ spectrum @ sines, grid / 8).ravel()

    X = (Random(0).standard_normal((n, n, count)) * inside[..., None]).reshape(n * n, count)
    values = linalg.lobpcg(stiffness, X, on_the_square, rtol)
    modes[...] = X.T.reshape(modes.shape)
    return values
