"""The minimum residual method of Paige and Saunders."""

import numpy as np
from reprise.linalg._referee import Array, Operator, as_function, length_of, referee


def minres(
    A: Operator,
    b: Array,
    x: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 100_000,
) -> None:
    """Solves A x = b in place, for a Hermitian A that may be indefinite, and a positive definite M."""
    r, passes, advance, due, refresh = referee("minres", A, b, x, rtol, atol, max_iterations)
    apply, precondition = as_function(A), as_function(M)
    # Lanczos's vectors, times beta, with z = M v; and the directions that x moves in.
    v, v_old, z, w, w_old = [np.zeros_like(x) for _ in range(5)]
    zero = 0 * length_of(r)
    beta = beta_old = phi = c = s = delta_bar = epsilon = zero
    fresh = True

    def lanczos_length() -> Array:
        z[...] = precondition(v)
        square = np.vdot(v, z).real
        assert not square < 0, "M is not positive definite"
        return np.sqrt(square)

    for _ in passes:
        if fresh:
            v[...], v_old[...], w[...], w_old[...] = r, 0, 0, 0
            phi = beta = beta_old = lanczos_length()
            c, s, delta_bar, epsilon = zero - 1, zero, zero, zero
        u = z / beta
        y = apply(u) - beta / beta_old * v_old
        alpha = np.vdot(u, y).real
        y -= alpha / beta * v
        v_old[...], v[...] = v, y
        beta_old, beta = beta, lanczos_length()

        # The last rotation meets the new column of the tridiagonal matrix, and the next one clears it.
        delta, gamma_bar = c * delta_bar + s * alpha, s * delta_bar - c * alpha
        gamma = np.hypot(gamma_bar, beta)
        assert gamma != 0, "A is singular, and b is not in its range"
        direction = (u - epsilon * w_old - delta * w) / gamma
        w_old[...], w[...] = w, direction
        epsilon, delta_bar = s * beta, -c * beta
        c, s = gamma_bar / gamma, beta / gamma
        advance(c * phi, w)
        r[...] = s * s * r - c * phi / gamma * v
        phi *= s
        fresh = bool(due(length_of(r)))
        if fresh:
            refresh()
