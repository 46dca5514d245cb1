"""The linear systems that the solvers are timed on."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

sparse = importlib.import_module("scipy.sparse")


def band(side: int, *diagonals: float) -> Any:
    return sparse.diags_array(diagonals, offsets=[-1, 0, 1], shape=(side, side))


def finished(A: Any) -> Any:
    A = sparse.csr_array(A)
    A.eliminate_zeros()
    A.sort_indices()
    return sparse.csr_array((A.data, A.indices.astype(np.int32), A.indptr.astype(np.int32)), A.shape)


def poisson(side: int, axes: int) -> Any:
    A = line = band(side, -1.0, 2.0, -1.0)
    for _ in range(axes - 1):
        A = sparse.kronsum(A, line)
    return finished(A)


def bilinear(side: int) -> tuple[Any, Any, Any]:
    """For bilinear elements on a square that is fixed at its edge, the integrals of u_x v_x, u_y v_y and u_x v_y."""
    stiffness, mass, slope = band(side, -1.0, 2.0, -1.0), band(side, 1 / 6, 4 / 6, 1 / 6), band(side, -0.5, 0.0, 0.5)
    return sparse.kron(mass, stiffness), sparse.kron(stiffness, mass), -sparse.kron(slope, slope)


def anisotropic(side: int, across: float = 0.001, angle: float = np.pi / 8) -> Any:
    xx, yy, xy = bilinear(side)
    c, s = np.cos(angle), np.sin(angle)
    return finished((c * c + across * s * s) * xx + (s * s + across * c * c) * yy + 2 * (1 - across) * c * s * xy)


def elasticity(side: int, ratio: float = 0.3) -> Any:
    """Plane strain, with the two displacements of a point side by side."""
    xx, yy, xy = bilinear(side)
    shear, lame = 1 / (2 + 2 * ratio), ratio / ((1 + ratio) * (1 - 2 * ratio))
    blocks = [np.diag([lame + 2 * shear, shear]), np.diag([shear, lame + 2 * shear]), (lame + shear) * (1 - np.eye(2))]
    return finished(sum(sparse.kron(part, block, "csr") for part, block in zip((xx, yy, xy), blocks)))


def rigid_motions(side: int) -> Any:
    y, x = np.indices((side, side)).reshape(2, -1) / side - 0.5
    return np.stack([np.tile([1.0, 0.0], side**2), np.tile([0.0, 1.0], side**2), np.stack([-y, x], 1).ravel()], 1)


# The name, the side and what makes the matrix.
SYSTEMS: list[tuple[str, int, Callable[[int], Any]]] = [
    ("2-D Poisson", 1024, lambda side: poisson(side, 2)),
    ("rotated anisotropic diffusion", 512, anisotropic),
    ("3-D Poisson", 100, lambda side: poisson(side, 3)),
    ("2-D elasticity", 200, elasticity),
]
