"""Algebraic multigrid, by smoothed aggregation."""

from collections.abc import Callable
from typing import Any

import numpy as np
from reprise._set_ups import hierarchy
from reprise.linalg._referee import Array, Operator


def amg(A: Operator, near_null_space: Array = None) -> Callable[[Array], Array]:
    """One cycle, for a real sparse A that is symmetric positive definite, or nearly so.

    The columns of `near_null_space` are what A nearly takes to 0, such as a body's rigid motions. The default is a constant.
    """
    finest = hierarchy(A, near_null_space)
    assert finest.finite, "the matrix or near_null_space has a NaN or an infinity"
    return lambda r: cycle(finest, r).astype(r.dtype, copy=False)


def weight(k: Any, degree: int) -> Any:
    """Jacobi steps with these make Chebyshev's polynomial for the upper part of a spectrum that `scale` ends at 1."""
    low = 1 / 8
    return 1 / ((1 + low) / 2 + (1 - low) / 2 * np.cos(np.pi * (k + 0.5) / degree))


def cycle(level: Any, b: Array) -> Array:
    if level.inverse is not None:
        return level.inverse @ b
    A, scale = level.A, level.scale
    # The last level that is smoothed is small, so one more step costs little there.
    degree = 3 if level.coarser is None or level.coarser.inverse is not None else 2
    x = weight(0, degree) * scale * b
    for k in tuple(range(1, degree)):
        x = x + weight(k, degree) * scale * (b - A @ x)
    if level.coarser is not None:
        x += level.P @ cycle(level.coarser, level.R @ (b - A @ x))
    for k in tuple(range(degree)):
        x = x + weight(k, degree) * scale * (b - A @ x)
    return x
