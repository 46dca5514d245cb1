"""Conjugate gradient on functions, so that any operator and any preconditioner fit."""

import numpy as np
from reprise import iterate


def cg(apply, b, x, precondition=None, rtol=1e-8, max_iterations=10_000):
    r = b - apply(x)
    z = r if precondition is None else precondition(r)
    p = z.copy()
    rz = np.vdot(r, z)
    target = rtol * np.linalg.norm(b)
    for _ in iterate(
        max_iterations,
        until=lambda: np.linalg.norm(r) <= target,
        name="cg",
        monitors={"residual": lambda: np.linalg.norm(r)},
    ):
        q = apply(p)
        alpha = rz / np.vdot(p, q)
        x += alpha * p
        r -= alpha * q
        z = r if precondition is None else precondition(r)
        rz, before = np.vdot(r, z), rz
        p = z + rz / before * p
    return x
