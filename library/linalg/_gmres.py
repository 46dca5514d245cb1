"""Saad's flexible generalised minimum residual method, with restarts."""

from typing import Any

import numpy as np
from numpy.linalg import norm
from reprise.linalg._referee import Array, Operator, as_function, referee


def gmres(
    A: Operator,
    b: Array,
    x: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 100_000,
    restart: int = 30,
) -> None:
    """Solves A x = b in place, for any square A. M is applied on the right, and may differ from pass to pass."""
    arnoldi(A, M, restart, *referee("gmres", A, b, x, rtol, atol, max_iterations))


def arnoldi(
    A: Operator, M: Operator, restart: int, r: Array, passes: Any, advance: Any, due: Any, refresh: Any
) -> None:
    assert restart > 0, "restart must be at least 1"
    apply, precondition = as_function(A), as_function(M)
    V = np.empty((restart + 1, r.size), r.dtype)  # an orthonormal basis
    Z = V if M is None else np.empty((restart, r.size), r.dtype)  # M V
    # The Hessenberg matrix is Q* R, and r is V[0], so column 0 of Q has the right-hand side and the residual.
    Q, R = np.eye(restart + 1, dtype=r.dtype), np.zeros((restart + 1, restart), r.dtype)
    V[0], k = r.ravel(), 0
    for _ in passes:
        if M is not None:
            Z[k] = precondition(V[k].reshape(r.shape)).ravel()
        w = apply(Z[k].reshape(r.shape)).flatten()
        h = np.zeros(restart + 1, r.dtype)
        for _ in range(2):  # Gram and Schmidt's method, twice
            overlap = (V[: k + 1] @ w.conj()).conj()
            w -= overlap @ V[: k + 1]
            h[: k + 1] += overlap
        below = norm(w)
        V[k + 1] = w / (below if below > 0 else below + 1)

        R[:, k] = Q @ h
        top = R[k, k]
        length = np.hypot(abs(top), below)
        assert length != 0, "A is singular, and b is not in its range"
        Q[k], Q[k + 1] = (np.conj(top) * Q[k] + below * Q[k + 1]) / length, (top * Q[k + 1] - below * Q[k]) / length
        R[k, k] = length
        k += 1

        left = abs(Q[k, 0])
        if due(left) or k == restart:
            y = Q[:, 0].copy()
            for j in range(k - 1, -1, -1):
                y[j] /= R[j, j]
                y[:j] -= y[j] * R[:j, j]
            advance(1, (y[:k] @ Z[:k]).reshape(r.shape))
            refresh()
            assert left < 1 or k < restart, (
                "GMRES makes no progress: A is singular, or it needs a larger restart or a better M"
            )
            Q[...], V[0], k = np.eye(restart + 1), r.ravel(), 0
