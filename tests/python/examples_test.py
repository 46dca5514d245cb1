"""The programs of examples/ keep what their docstrings promise."""

from pathlib import Path

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.special
from oracle import Case, numbers, poisson, session


def run(name, outputs, **arguments):
    executable = session().load_file(Path(__file__).parents[2] / f"examples/{name}.py").instantiate(arguments)
    return executable.replay().reason, *[executable.buffer(output).read() for output in outputs.split()]


class ExamplesTest(Case):
    def test_cg(self):
        A, b = poisson(6), numbers(36)
        for scale in [1, 1e-60, 0]:
            reason, x = run("cg", "x", A=A, b=scale * b, x=scale or 1)
            self.assertEqual(reason, "CONVERGED")
            self.assertLessEqual(np.linalg.norm(scale * b - A @ x), 1e-8 * scale * np.linalg.norm(b))
        hilbert = scipy.sparse.csr_array(scipy.linalg.hilbert(12))
        self.assertEqual(run("cg", "", A=hilbert, b=numbers(12), rtol=1e-12), ("ABORTED",))
        self.assertEqual(run("cg", "", A=A, b=1e-200), ("ABORTED",))

    def test_the_preconditioned_solvers(self):
        A, b = poisson(20), numbers(400)
        for name, matrix in [("amg_cg", A), ("ilu_cg", A), ("ilu_gmres", A + scipy.sparse.eye_array(400, k=1) / 2)]:
            reason, x = run(name, "x", A=matrix, b=b)
            self.assertEqual(reason, "CONVERGED")
            self.assertLessEqual(np.linalg.norm(b - matrix @ x), 1e-8 * np.linalg.norm(b))

    def test_helmholtz(self):
        reason, u = run("helmholtz", "u", n=64, wavelengths=4, lens=1.0)
        self.assertEqual(reason, "CONVERGED")
        # In open space it is Hankel's function.
        self.assertAlmostEqual(u[32, 24], 0.25j * scipy.special.hankel1(0, np.pi), delta=0.02)
        self.assertEqual(run("helmholtz", "", n=64, wavelengths=40, lens=1.0), ("ABORTED",))

    def test_membrane(self):
        reason, values = run("membrane", "values", n=31, count=3)
        self.assertEqual(reason, "CONVERGED")
        np.testing.assert_allclose(values, [9.6397, 15.1973, 2 * np.pi**2], 5e-3)

    def test_multigrid(self):
        reason, u = run("multigrid", "u", u=np.ones((33, 33)))
        self.assertEqual(reason, "CONVERGED")
        np.testing.assert_allclose(poisson(31) @ u[1:-1, 1:-1].ravel(), 1 / 32**2, 1e-6)

    def test_heat(self):
        reason, u = run("heat", "u", n=21)
        self.assertEqual(reason, "CONVERGED")
        self.assertAlmostEqual(u[10, 10], 25, delta=1e-2)
        self.assertEqual(run("heat", "", n=21, tolerance=1e-16), ("ABORTED",))

    def test_pagerank(self):
        links = scipy.sparse.csr_array([[0, 1.0, 3], [0, 0, 1], [0, 0, 0]])
        walk = np.array([[0, 0.25, 0.75], [0, 0, 1], [1 / 3] * 3])
        reason, page, rank = run("pagerank", "page rank", links=links)
        self.assertEqual((reason, list(page)), ("CONVERGED", [2, 1, 0]))
        np.testing.assert_allclose(rank[::-1], np.linalg.solve(np.eye(3) - 0.85 * walk.T, [0.05] * 3))
        self.assertEqual(run("pagerank", "", links=-links), ("ABORTED",))

    def test_gray_scott(self):
        reason, u = run("gray_scott", "u", u=np.full((4, 5), 0.5), v=np.zeros((4, 5)))
        self.assertEqual(reason, "COMPLETED")
        np.testing.assert_allclose(u, 1 - 0.5 * 0.965**200)
        self.assertEqual(run("gray_scott", "", u=np.full((4, 5), 9.0), v=np.full((4, 5), 9.0)), ("ABORTED",))

    def test_orbits(self):
        mean, e = numbers(500), np.linspace(0, 0.999, 500)
        reason, angle = run("orbits", "angle", mean_anomaly=mean, eccentricity=e)
        self.assertEqual(reason, "COMPLETED")
        np.testing.assert_allclose(angle - e * np.sin(angle), mean, 0, 2e-12)
        self.assertEqual(run("orbits", "", mean_anomaly=mean, eccentricity=e + 1), ("ABORTED",))
