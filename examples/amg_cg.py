"""Conjugate gradient with algebraic multigrid, for a symmetric positive definite A from a grid or a mesh.

x is the first guess and the answer. CONVERGED is judged on the true residual, as in cg.txtpb.
"""

from reprise import F64, Sparse, linalg


def amg_cg(A: Sparse["n", "n"], b: F64["n"], x: F64["n"], rtol=1e-8, atol=0.0, max_iterations=100_000):
    linalg.cg(A, b, x, linalg.amg(A), rtol, atol, max_iterations)
