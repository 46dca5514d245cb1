"""Conjugate gradient with incomplete Cholesky factors, for any symmetric positive definite A.

x is the first guess and the answer. CONVERGED is judged on the true residual, as in cg.txtpb.
"""

from reprise import F64, Sparse, linalg


def ilu_cg(A: Sparse["n", "n"], b: F64["n"], x: F64["n"], rtol=1e-8, atol=0.0, max_iterations=100_000):
    linalg.cg(A, b, x, linalg.ic(A), rtol, atol, max_iterations)
