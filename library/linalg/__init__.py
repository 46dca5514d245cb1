"""Iterative solvers and preconditioners, written as programs. docs/solvers.md is the manual.

They are built into the daemon. All but `amg`, `ic` and `ilu` also run under plain Python.
"""

from reprise.linalg._bicgstab import bicgstab
from reprise.linalg._cg import cg
from reprise.linalg._gmres import gmres
from reprise.linalg._incomplete import ic, ilu
from reprise.linalg._lobpcg import lobpcg
from reprise.linalg._lsqr import lsqr
from reprise.linalg._minres import minres
from reprise.linalg._multigrid import amg
from reprise.linalg._newton import newton_krylov
from reprise.linalg._polynomials import chebyshev, jacobi

__all__ = [
    "amg", "bicgstab", "cg", "chebyshev", "gmres", "ic", "ilu", "jacobi", "lobpcg", "lsqr", "minres", "newton_krylov",
]  # fmt: skip
