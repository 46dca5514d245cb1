"""Preconditioners that need only products and the diagonal."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm
from reprise.linalg._referee import Array, Operator, noise


def inverse_diagonal(A: Operator) -> Array:
    d = A.diagonal()
    assert (d != 0).all(), "the diagonal of A has a 0"
    return 1 / d


def jacobi(A: Operator) -> Callable[[Array], Array]:
    """Divides by the diagonal."""
    inverse = inverse_diagonal(A)
    return lambda r: inverse * r


def chebyshev(A: Operator, degree: int) -> Callable[[Array], Array]:
    """For a Hermitian positive definite A: `degree` steps of Chebyshev's iteration around Jacobi's, with no dot product."""
    assert degree > 0, "the degree must be at least 1"
    inverse = inverse_diagonal(A)
    # The power method finds the top of the spectrum from below.
    v = (noise(len(inverse)) * np.sqrt(abs(inverse))).astype(inverse.dtype)
    for _ in range(30):
        v = inverse * (A @ v)
        v /= norm(v)
    high = 1.1 * np.vdot(v, A @ v).real / np.vdot(v, v / inverse).real
    low = high / (3 + 2 * degree * degree)
    centre, radius = (high + low) / 2, (high - low) / 2

    def apply(r: Array) -> Array:
        step = inverse * r / centre
        z, rho = step.copy(), radius / centre
        for _ in range(degree - 1):
            before, rho = rho, 1 / (2 * centre / radius - rho)
            step = rho * before * step + 2 * rho / radius * inverse * (r - A @ z)
            z += step
        return z

    return apply
