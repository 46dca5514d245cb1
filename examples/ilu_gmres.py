"""GMRES with incomplete LU factors, for any square sparse A.

x is the first guess and the answer. CONVERGED is judged on the true residual, as in cg.txtpb.
"""

from reprise import F64, Sparse, linalg


def ilu_gmres(A: Sparse["n", "n"], b: F64["n"], x: F64["n"], rtol=1e-8, atol=0.0, max_iterations=100_000, restart=30):
    linalg.gmres(A, b, x, linalg.ilu(A), rtol, atol, max_iterations, restart)
