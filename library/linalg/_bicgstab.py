"""Van der Vorst's stabilised biconjugate gradient method."""

import numpy as np
from reprise.linalg._referee import Array, Operator, as_function, length_of, referee


def bicgstab(
    A: Operator,
    b: Array,
    x: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 100_000,
) -> None:
    """Solves A x = b in place, for any square A. M is applied on the right, so the residual is that of A itself."""
    r, passes, advance, due, refresh = referee("bicgstab", A, b, x, rtol, atol, max_iterations)
    apply, precondition = as_function(A), as_function(M)
    shadow, p, rho, fresh = r.copy(), r.copy(), np.vdot(r, r), True
    for _ in passes:
        y = precondition(p)
        v = apply(y)
        # The method breaks down where it would divide by 0, and then starts again with another shadow.
        divisor = np.vdot(shadow, v)
        if divisor == 0 and fresh:
            length = np.linalg.norm(v)
            assert length != 0, "A is singular, and b is not in its range"
            shadow += v / length
            divisor = np.vdot(shadow, v)
        alpha = rho / divisor if divisor != 0 else divisor
        advance(alpha, y)
        r -= alpha * v

        z = precondition(r)
        t = apply(z)
        length = np.linalg.norm(t)
        omega = np.vdot(t, r) / length / length if length > 0 else 0 * alpha
        advance(omega, z)
        r -= omega * t

        before, rho = rho, np.vdot(shadow, r)
        fresh = bool(due(length_of(r)) | (alpha == 0) | (omega == 0) | (rho == 0))
        if fresh:
            refresh()
            shadow[...], p[...], rho = r, r, np.vdot(r, r)
        else:
            p[...] = r + rho / before * (alpha / omega) * (p - omega * v)
