"""Newton's method, with GMRES for its steps and no Jacobian."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm
from reprise import iterate
from reprise.linalg._gmres import arnoldi
from reprise.linalg._referee import Array, Operator, noise, referee


def newton_krylov(
    F: Callable[[Array], Array],
    x: Array,
    M: Operator = None,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int = 100,
    restart: int = 30,
) -> None:
    """Solves F(x) = 0 in place. M stands for the inverse of the Jacobian J.

    It has converged once norm(F(x)) is within atol. Or else that has fallen by the factor rtol, or to what the rounding
    of x makes of it, and the last step was within sqrt(rtol) of each element, so that no huge equation hides the others.
    """
    eps = float(np.finfo(x.dtype).eps)
    f = F(x).astype(x.dtype)
    residual = first = np.float64(norm(f))
    target = np.float64(atol)

    def jacobian(v: Array) -> Array:
        length = norm(v)
        h = eps**0.5 * np.maximum(norm(x), 1) / (length + (length == 0))
        return (F(x + h * v) - f) / h

    for _ in iterate(max_iterations, until=lambda: residual <= target, monitors={"residual": lambda: residual}):
        # A difference has half the digits, and a rough step does nearly as well as an exact one.
        step, rough = np.zeros_like(x), max(1e-3, 100 * eps**0.5)
        arnoldi(jacobian, M, restart, *referee("gmres", jacobian, -f, step, rough, 0.0, 10 * restart, may_fail=True))
        rounding = norm(F((x * (1 + 64 * eps * noise(x.size).reshape(x.shape))).astype(x.dtype)) - f)
        start, before, share = x.copy(), residual, 1.0
        while True:
            x[...] = start + share * step
            f[...] = F(x)
            residual = np.float64(norm(f))
            if residual <= np.maximum((1 - 1e-4 * share) * before, rounding):
                break
            share /= 2
            if share < 1e-9:
                x[...] = start
                raise ArithmeticError("no step lowers the residual: there is no root nearby, or it needs atol")
        small = (abs(step) <= rtol**0.5 * abs(x) + rtol * abs(x).max()).all()
        target = np.maximum(small * np.maximum(rtol * first, rounding), atol)
