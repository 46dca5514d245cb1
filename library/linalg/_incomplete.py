"""Incomplete factorisations, with no entries where A has none."""

from collections.abc import Callable
from typing import Any

import numpy as np
from reprise._set_ups import incomplete_factors
from reprise.linalg._referee import Array, Operator


def ilu(A: Operator) -> Callable[[Array], Array]:
    """For any square sparse A. If a pivot is 0, it factors A with its diagonal moved away from 0."""
    return substitution(incomplete_factors("ilu", A))


def ic(A: Operator) -> Callable[[Array], Array]:
    """For a Hermitian positive definite sparse A. If a pivot is not positive, it factors A with a larger diagonal."""
    return substitution(incomplete_factors("ic", A))


def substitution(factors: Any) -> Callable[[Array], Array]:
    assert factors.finite, "the matrix has a NaN or an infinity"

    def solve(triangle: Any, z: Array, start: Callable[[int], Any]) -> None:
        """`rows` come one by one on a CPU, and on a GPU in levels whose rows need not wait for each other."""
        T, beside, last = triangle.matrix, triangle.beside, z.dtype.type(0)
        for i in triangle.rows():
            total = start(i)
            for k in range(T.indptr[i], T.indptr[i + 1]):
                total -= T.data[k] * z[T.indices[k]]
            if beside is not None:
                total = last = total - beside[i] * last  # The row before is still in a register.
            z[i] = total

    def apply(r: Array) -> Array:
        assert r.shape == factors.inverse.shape, "the vector does not suit the matrix"
        z = np.empty(factors.inverse.shape, np.result_type(r, factors.inverse))
        solve(factors.lower, z, lambda i: z.dtype.type(r[i]))
        solve(factors.upper, z, lambda i: z[i] * factors.inverse[i])
        return z if np.iscomplexobj(z) and not np.iscomplexobj(r) else z.astype(r.dtype, copy=False)

    return apply
