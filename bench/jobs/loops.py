"""The same steps as a user of Numba would write them. Each function makes `count` steps."""

import importlib
from typing import Any

import numpy as np

numba: Any = importlib.import_module("numba")
prange = numba.prange


def periodic(count: int, u: Any) -> Any:
    n, new = len(u), np.empty_like(u)
    for _ in range(count):
        for i in prange(n):
            above, row, below, out = u[i - 1], u[i], u[(i + 1) % n], new[i]
            for j in range(n - 2):
                out[j + 1] = row[j + 1] + 0.2 * (above[j + 1] + below[j + 1] + row[j] + row[j + 2] - 4 * row[j + 1])
            for j in (0, n - 1):
                out[j] = row[j] + 0.2 * (above[j] + below[j] + row[j - 1] + row[(j + 1) % n] - 4 * row[j])
        u, new = new, u
    return (u,)


def wave(count: int, u: Any, old: Any) -> Any:
    n = len(u)
    for _ in range(count):
        for i in prange(n):
            for j in range(n):
                row, out = u[i, j], old[i, j]
                a, b, c, d = u[i - 1, j], u[(i + 1) % n, j], u[i, j - 1], u[i, (j + 1) % n]
                for k in range(n - 2):
                    around = a[k + 1] + b[k + 1] + c[k + 1] + d[k + 1] + row[k] + row[k + 2]
                    out[k + 1] = 2 * row[k + 1] - out[k + 1] + 0.1 * (around - 6 * row[k + 1])
                for k in (0, n - 1):
                    around = a[k] + b[k] + c[k] + d[k] + row[k - 1] + row[(k + 1) % n]
                    out[k] = 2 * row[k] - out[k] + 0.1 * (around - 6 * row[k])
        u, old = old, u
    return u, old


def gravity(count: int, position: Any, velocity: Any, mass: Any) -> Any:
    for _ in range(count):
        x, y, z = position[:, 0].copy(), position[:, 1].copy(), position[:, 2].copy()
        for i in prange(len(mass)):
            ax = ay = az = 0.0
            for j in range(len(mass)):
                dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
                square = dx * dx + dy * dy + dz * dz + 0.01
                pull = mass[j] / (square * np.sqrt(square))
                ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
            velocity[i, 0] += 1e-3 * ax
            velocity[i, 1] += 1e-3 * ay
            velocity[i, 2] += 1e-3 * az
        position += 1e-3 * velocity
    return position, velocity
