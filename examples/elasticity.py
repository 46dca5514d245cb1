"""Conjugate gradient with algebraic multigrid, for the stiffness matrix A of an elastic body.

Each column of `motions` is a rigid motion of the body, 3 in a plane and 6 in space, and the unknowns of one point are
consecutive. x is the first guess and the answer. CONVERGED is judged on the true residual, as in cg.txtpb.
"""

from reprise import F64, Sparse, linalg


def elasticity(
    A: Sparse["n", "n"], motions: F64["n", "k"], b: F64["n"], x: F64["n"], rtol=1e-8, atol=0.0, max_iterations=100_000
):
    linalg.cg(A, b, x, linalg.amg(A, motions), rtol, atol, max_iterations)
