"""What all the linear solvers share: only the true residual, b - A x, lets them end as CONVERGED.

Rounding lets the residual of a recurrence drift from the true one. So once a solver believes that it has reached its
goal, the referee computes the true residual. If that falls short, the solver starts again from it, and aims lower.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm
from reprise import iterate

Array = Any
Operator = Any  # a matrix, dense or sparse, or a function of an array

TINY = np.float64(5e-324)


def as_function(A: Operator) -> Callable[[Array], Array]:
    """None is the identity."""
    return (lambda v: v) if A is None else A if callable(A) else (lambda v: A @ v)


def noise(count: int, seed: int = 0) -> Array:
    """Between -1 and 1, and like no vector that a matrix would take to 0."""
    k = np.arange(1, count + 1, dtype=np.int32) + np.int32(seed * 7919)
    k = k * k * 1103515245 + k * 1640531527
    return (k ^ k >> 15) * 1640531527 * 2.0**-31


def row_sizes(apply: Callable[[Array], Array], x: Array, b: Array) -> Array:
    """Estimates, from products with noise. They take arrays like x to arrays like b."""
    sizes = np.zeros(b.shape)
    for seed in range(3):
        sizes[...] = np.maximum(sizes, abs(apply(noise(x.size, seed).reshape(x.shape).astype(x.dtype))))
    return sizes


def row_test(A: Operator, b: Array, x: Array) -> Callable[[Array], Any]:
    """A few huge rows could hide all others in a norm. So a residual must also be small beside b once each row is
    divided by its size: within rtol if there are such rows, and else within its square root."""
    if callable(A) or A.shape[0] != A.shape[1]:
        sizes = row_sizes(as_function(A), x, b)
    else:
        sizes = np.maximum(abs(A.diagonal()), abs(A @ noise(len(x))))
    weights, largest = 1 / np.where(sizes > 0, sizes, np.inf), norm(sizes.ravel(), np.inf)
    base, uneven = np.maximum(norm(weights * b), TINY), False
    if largest * norm(weights.ravel(), np.inf) > 1e3:
        uneven = bool(np.log(np.where(sizes > 0, largest * weights, 1)).sum() > np.log(1e3) * (sizes > 0).sum())

    def error(r: Array) -> Any:
        ratio = norm(weights * r) / base
        return ratio * np.where(uneven, 1, np.minimum(ratio, 1))

    return error


def referee(
    name: str,
    A: Operator,
    b: Array,
    x: Array,
    rtol: float,
    atol: float,
    max_iterations: int,
    optimality: Callable[[Array], Any] | None = None,
    may_fail: bool = False,
) -> tuple[Array, iterate, Callable[[Any, Array], None], Callable[[Any], Any], Callable[[], None]]:
    """Gives a solver these five:

    r         the true residual, scaled to length 1 so that its squares stay in range
    passes    the loop
    advance   of a number and a direction, in the scale of r: adds their product to x
    due       of the length that the solver believes r to have: whether it must call `refresh` and start again
    refresh   puts the true residual in r, and judges it

    `optimality`, of the true residual, also ends the loop once it is within rtol.
    """
    assert x.dtype.kind in ("f", "c"), "x must be an array of floats, since the answer is stored in it"
    assert callable(A) or (b.ndim == 1 and x.ndim == 1), "a matrix takes vectors b and x; for several, solve for each"
    apply, hidden = as_function(A), row_test(A, b, x)
    size = norm(b) * np.float64(1)
    target = np.maximum(rtol * size, atol)
    if size == 0:
        x[...] = 0  # No relative tolerance would reach this from another guess.
    r = np.empty_like(x, shape=b.shape)
    residual, unit, goal, error, misses = size, size, -np.inf, np.inf, 0
    accepted: Any = -1.0
    best, idle, reached = np.inf, 0, False

    def refresh() -> None:
        nonlocal residual, unit, goal, accepted, error, misses, best, idle
        best, idle = np.inf, 0
        r[...] = b - apply(x)
        residual = norm(r) * np.float64(1)
        rows, before = hidden(r), error
        error = np.maximum(residual / np.maximum(size, TINY), rows)
        good = (residual <= atol) | ((residual <= target) & (rows <= rtol))
        # What is only the rounding of a huge row would keep the solver from the others.
        r[...] = np.where(abs(r) <= 2 * np.finfo(r.dtype).eps * abs(b), 0, r)
        left = norm(r) * np.float64(1)
        unit = left + (left == 0)
        r[...] /= unit
        if optimality is not None:
            angle = optimality(r)
            error, good = np.minimum(error, angle), good | (angle <= rtol)
        accepted = np.where(good, residual, -1.0)[()]
        # If only the small rows fall short, it aims as far below as they are above.
        lower = left * rtol / np.maximum(rows, rtol + TINY) / 2
        goal = np.where(residual <= target, lower, target / (1 + reached))[()]
        misses += int(reached)
        stalled = ~good & ((left == 0) | (reached & (misses > 1) & (error > before / 2)))
        assert not stalled, "the true residual has stopped falling: A is singular, or rounding does not allow rtol"

    def advance(step: Any, direction: Array) -> None:
        x[...] += x.dtype.type(unit * step) * direction

    def due(length: Any) -> Any:
        nonlocal residual, best, idle, reached
        residual = unit * length
        best, idle = np.minimum(best, residual), (idle + 1) * int(residual >= best)
        # A solver that has lost its way is judged like one that believes to have arrived.
        reached = bool((residual <= goal) | (length > 1e12) | (idle > 1000 + 10 * x.size))
        return reached | (passes.iterations + 1 == max_iterations)

    refresh()
    passes = iterate(
        max_iterations,
        until=lambda: residual <= accepted,
        monitors={"residual": lambda: residual},
        may_fail=may_fail,
        name=name,
    )
    return r, passes, advance, due, refresh


def length_of(v: Array) -> Any:
    """Quicker than `norm`, for what is in the scale of r."""
    return np.sqrt(np.vdot(v, v).real)
