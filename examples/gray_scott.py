"""Gray-Scott reaction and diffusion in a periodic box of up to three axes. COMPLETED means that all is still finite."""

import numpy as np


def gray_scott(u, v, steps=200, feed=0.035, kill=0.06):
    for _ in range(steps):
        reaction = u * v**2
        u += 0.12 * laplacian(u) - reaction + feed * (1 - u)
        v += 0.06 * laplacian(v) + reaction - (feed + kill) * v
    assert np.isfinite(u).all() and np.isfinite(v).all(), "the steps have blown up; u and v must start between 0 and 1"


def laplacian(u):
    return sum(np.roll(u, 1, axis) + np.roll(u, -1, axis) for axis in range(u.ndim)) - 2 * u.ndim * u
