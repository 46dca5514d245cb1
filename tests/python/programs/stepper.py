"""A time stepper with a solve in each step, noise, and arrays that trade their names."""

import numpy as np
import reprise
from reprise import F64, Sparse


def solve(A, b, x):
    r = b - A @ x
    p, rr, target = r.copy(), r @ r, 1e-24 * (b @ b)
    for _ in reprise.iterate(1000, until=lambda: rr <= target, monitors={"rr": lambda: rr}):
        q = A @ p
        alpha = rr / (p @ q)
        x += alpha * p
        r -= alpha * q
        rr, before = r @ r, rr
        p = r + rr / before * p


def stepper(A: Sparse["n", "n"], u: F64["n"], steps=3):
    random = reprise.Random(7)
    old, energy = u.copy(), np.zeros(steps)
    for step in range(steps):
        solve(A, np.sin(u) + random.normal(0, 0.1, u.shape), old)
        u, old = old, u
        energy[step] = u @ u
    return energy
