"""Paige and Saunders's method for least squares."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm
from reprise.linalg._referee import Array, Operator, as_function, referee, row_sizes


def with_adjoint(A: Operator) -> tuple[Callable[[Array], Array], Callable[[Array], Array]]:
    if isinstance(A, tuple):
        return A
    if A is None or callable(A):
        return as_function(A), as_function(A)
    return as_function(A), lambda v: (A.T @ v.conj()).conj()


def lsqr(
    A: Operator,
    b: Array,
    x: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 100_000,
) -> None:
    """Minimises norm(b - A x) in place. A and M may be pairs, of a function and its adjoint. A lone function is its own.

    With more equations than unknowns, it has also converged once the true residual r is at a right angle, within rtol,
    to every column of A.
    """
    (apply, adjoint), (precondition, precondition_adjoint) = with_adjoint(A), with_adjoint(M)

    tall = b.size > x.size
    sizes = row_sizes(adjoint, b.astype(x.dtype), x)
    weights = (1 / np.where(sizes > 0, sizes, np.inf)).astype(x.real.dtype)
    # Columns of very different sizes are scaled, which does not move the minimum.
    uneven = tall & (M is None) & (norm(sizes.ravel(), np.inf) * norm(weights.ravel(), np.inf) > 1e3)
    scale = np.where(uneven, weights, np.ones_like(weights))

    def cosine(r: Array) -> Any:
        return norm((weights * adjoint(r)).ravel(), np.inf) + np.where(tall, 0, np.inf)

    def normalise(v: Array) -> Any:
        length = norm(v)
        v /= length if length > 0 else length + 1
        return length

    judged = apply if isinstance(A, tuple) else A
    u, passes, advance, due, refresh = referee("lsqr", judged, b, x, rtol, atol, max_iterations, cosine)
    v, w = np.zeros_like(x), np.zeros_like(x)
    alpha = rho_bar = phi_bar = 0 * norm(u)
    fresh, aim = True, rtol / 8 if tall else 1e-15
    for _ in passes:
        if fresh:
            v[...] = scale * precondition_adjoint(adjoint(u))
            rho_bar = alpha = normalise(v)
            assert alpha != 0, "A is singular, and b is not in its range"
            w[...], phi_bar = v, norm(u)
        # Golub and Kahan's bidiagonalisation, and a rotation that makes its matrix triangular.
        u[...] = apply(precondition(scale * v)) - alpha * u
        beta = normalise(u)
        v[...] = scale * precondition_adjoint(adjoint(u)) - beta * v
        alpha = normalise(v)
        rho = np.hypot(rho_bar, beta)
        c, s = rho_bar / rho, beta / rho
        advance(c * phi_bar / rho, precondition(scale * w))
        w[...] = v - s * alpha / rho * w
        rho_bar, phi_bar = -c * alpha, s * phi_bar

        # The residual has stopped falling where a step takes so little off it.
        level = abs(rho_bar) <= aim * rho
        fresh = bool(due(0 * phi_bar if level else phi_bar))
        if fresh:
            refresh()
            aim /= 1000
