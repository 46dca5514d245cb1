"""Knyazev's locally optimal block preconditioned conjugate gradient method."""

import numpy as np
from numpy.linalg import norm
from reprise import iterate
from reprise.linalg._referee import Array, Operator, noise


def on_columns(A: Operator, X: Array) -> Array:
    if A is None:
        return X
    if not callable(A):
        return A @ X
    Y = np.empty_like(X)
    for j in range(X.shape[1]):
        Y[:, j] = A(X[:, j].copy())
    return Y


def lobpcg(
    A: Operator,
    X: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 10_000,
    largest: bool = False,
) -> Array:
    """The least eigenvalues of a Hermitian A, one for each column of X. Those are the guess, and become the vectors.

    It has converged once each true residual, norm(A x - value x), is within atol, or rtol times the largest value's size.
    """
    n, k = X.shape
    assert 3 * k <= n, "X must have at least three rows for each column; for so small a matrix use np.linalg.eigh"
    sign = 1 - 2 * int(largest)
    # X, the preconditioned residuals, and the last step. Any X will do, since the others start as noise.
    S = noise(n * 3 * k).reshape(n, 3 * k).astype(X.dtype)
    S[:, :k] = X
    values = np.zeros(k, X.real.dtype)
    residual, target, best, lowest, idle = np.float64(1), np.float64(0), np.inf, np.inf, 0
    for _ in iterate(max_iterations, until=lambda: residual <= target, monitors={"residual": lambda: residual}):
        # Reflections give an orthonormal basis even once the three are nearly dependent.
        Q, _ = np.linalg.qr(S)
        AQ = on_columns(A, Q)
        ritz, vectors = np.linalg.eigh(sign * (Q.conj().T @ AQ))
        C = vectors[:, :k]
        X[...], values[...] = Q @ C, sign * ritz[:k]
        R = AQ @ C - X * values
        S[:, :k], S[:, k : 2 * k], S[:, 2 * k :] = X, on_columns(M, R), Q[:, k:] @ C[k:]

        residual = np.float64(norm(R, axis=0).max())
        target = np.maximum(rtol * np.float64(abs(values).max()), atol)
        total = ritz[:k].sum()
        idle = 0 if residual < best or total < lowest else idle + 1
        best, lowest = np.minimum(best, residual), np.minimum(lowest, total)
        assert idle < 50, "the residual has stopped falling: rounding does not allow rtol; for values near 0, give atol"
    return values
