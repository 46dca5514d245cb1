"""reprise.linalg's solvers end as CONVERGED only on the true residual."""

import numpy as np
import reprise
import scipy.linalg
import scipy.sparse
from oracle import Case, numbers, plainly, poisson, session
from reprise import linalg

SOLVERS = ["cg", "minres", "bicgstab", "gmres", "lsqr"]


def tridiagonal(diagonal, beside=-1.0):
    return scipy.sparse.diags_array([beside, diagonal, beside], offsets=[-1, 0, 1], shape=(len(diagonal),) * 2).tocsr()


def relative_residual(A, b, x):
    return scipy.linalg.norm(b - A @ x) / scipy.linalg.norm(b)


class SolversTest(Case):
    def solve(self, name, A, b, guess=0.0, **options):
        x = np.full(A.shape[1], guess, b.dtype)
        return self.jit(getattr(linalg, name)).run(A, b, x, **{"rtol": 1e-8, "max_iterations": 3000, **options}), x

    def assert_solves(self, name, A, b, guess=0.0, **options):
        result, x = self.solve(name, A, b, guess, **options)
        self.assertEqual(result.reason, "CONVERGED", f"{name}: {result.summary}")
        self.assertLessEqual(relative_residual(A, b, x), options.get("rtol", 1e-8), name)
        return result, x

    def test_they_take_the_passes_that_they_take_under_python(self):
        A, b = poisson(7), numbers(49)
        for name in SOLVERS:
            result, x = self.assert_solves(name, A, b)
            plainly(getattr(linalg, name), A, b, plain := np.zeros(49))
            np.testing.assert_allclose(x, plain, atol=1e-7)
            self.assertLess(result.iterations, 100 if name == "lsqr" else 30)
            self.assertEqual([loop.name for loop in result.loops], [name])

    def test_hard_systems(self):
        line = tridiagonal(np.full(20, 2.0))
        weights = np.r_[1, np.where(np.arange(99) // 25 % 2, 1e8, 1.0), 1]
        contrast = tridiagonal(weights[:-1] + weights[1:], -weights[1:-1])
        for name in SOLVERS:
            with self.subTest(name):
                self.assert_solves(name, line, np.ones(20), 1e15)
                self.assert_solves(name, line, np.full(20, 1e-170))
                result, x = self.solve(name, line, np.zeros(20), 1.0)
                self.assertEqual((result.reason, result.iterations, abs(x).max()), ("CONVERGED", 0, 0))
                self.assertNotEqual(self.solve(name, line * 1e-170, np.full(20, 1e150))[0].reason, "CONVERGED")
                self.assertEqual(self.solve(name, line, np.full(20, np.nan))[0].reason, "NON_FINITE")
                self.assertEqual(self.solve(name, line, np.ones(20), max_iterations=2)[0].reason, "MAX_ITERATIONS")
                # No x solves this one.
                result, _ = self.solve(name, tridiagonal(np.r_[1.0, np.full(18, 2.0), 1]), np.ones(20))
                self.assertRegex(result.message, "singular|not positive definite")
                for A, b in [(contrast, np.ones(100)), (scipy.sparse.csr_array(scipy.linalg.hilbert(12)), numbers(12))]:
                    result, x = self.solve(name, A, b)
                    self.assertTrue(result.reason != "CONVERGED" or relative_residual(A, b, x) <= 1e-8)

    def test_huge_rows_do_not_hide_the_others(self):
        A, b = tridiagonal(np.r_[1e10 + 1, np.full(18, 2.0), 1e10 + 1]), np.r_[1e10, np.zeros(18), 2e10]
        for name in SOLVERS:
            np.testing.assert_allclose(self.assert_solves(name, A, b)[1], np.linspace(1, 2, 20), 1e-5, err_msg=name)
        self.jit("def f(A, b, x):\n    reprise.linalg.cg(lambda v: A @ v, b, x)")(A, b, x := np.zeros(20))
        np.testing.assert_allclose(x, np.linspace(1, 2, 20), 1e-5)
        result, x = self.solve("lsqr", scipy.sparse.vstack([A, 0 * A[:1]]).tocsr(), np.r_[b, 0])
        np.testing.assert_allclose(x, np.linspace(1, 2, 20), 1e-5, err_msg=result.summary)
        result, x = self.solve("gmres", A[::-1], b[::-1].copy())
        np.testing.assert_allclose(x, np.linspace(1, 2, 20), 1e-5, err_msg=result.summary)

    def test_indefinite_systems(self):
        A, b = poisson(5) - 3.1 * scipy.sparse.eye_array(25, format="csr"), numbers(25)
        self.assertRegex(self.solve("cg", -poisson(5), b)[0].message, "not positive definite")
        for name in SOLVERS[1:]:
            self.assert_solves(name, A, b)
        swap = scipy.sparse.csr_array([[0, 1.0], [1, 0]])
        for name in SOLVERS[1:]:
            self.assert_solves(name, swap, np.array([1.0, 0]))

    def test_complex_systems_and_functions(self):
        text = """
            def f(solve, A, b, x):
                solve(lambda v: (A @ v.ravel()).reshape(v.shape), b, x, lambda r: r / 4)
        """
        skew = scipy.sparse.eye_array(16, k=1) * 0.3j
        A, b = (poisson(4) + skew + skew.conj().T).tocsr(), numbers((4, 4), complex)
        for name in SOLVERS:
            self.jit(text)(getattr(linalg, name), A, b, x := np.zeros_like(b))
            self.assertLessEqual(relative_residual(A, b.ravel(), x.ravel()), 1e-8, name)

    def test_single_precision(self):
        A, b = poisson(5).astype(np.float32), numbers(25, np.float32)
        self.assert_solves("cg", A, b, rtol=1e-5)
        self.assertRegex(self.solve("cg", A, b, rtol=1e-10)[0].message, "stopped falling")

    def test_least_squares(self):
        A, b = numbers((30, 8)), numbers(30)
        result, x = self.solve("lsqr", scipy.sparse.csr_array(A), b)
        self.assertEqual(result.reason, "CONVERGED")
        np.testing.assert_allclose(x, np.linalg.lstsq(A, b)[0], atol=1e-7)
        t = np.linspace(0, 1000, 50)
        result, x = self.solve("lsqr", scipy.sparse.csr_array(np.vander(t, 5)), np.sin(t / 200))
        np.testing.assert_allclose(x, np.polyfit(t, np.sin(t / 200), 4), 1e-5, err_msg=result.summary)

    def test_eigenvalues(self):
        A, fast = poisson(6), self.jit(linalg.lobpcg)
        exact = np.linalg.eigvalsh(A.toarray())
        for largest, expected in [(False, exact[:3]), (True, exact[:-4:-1])]:
            values = fast(A, X := np.ones((36, 3)), largest=largest, rtol=1e-8)
            np.testing.assert_allclose(values, expected, 1e-12)
            np.testing.assert_allclose(A @ X, X * values, atol=1e-7)
        self.assertRegex(fast.run(A, X, largest=False, rtol=1e-20).message, "stopped falling")

    def test_newton(self):
        text = """
            def f(A, u, load):
                reprise.linalg.newton_krylov(lambda v: A @ v - load * np.exp(v), u)
        """
        A, fast, u = poisson(6), self.jit(text), np.zeros(36)
        self.assertEqual(fast.run(A, u, 0.1).reason, "CONVERGED")
        np.testing.assert_allclose(A @ u, 0.1 * np.exp(u), 1e-7)
        again = fast.run(A, u, 0.1)
        self.assertEqual((again.reason, again.iterations <= 3), ("CONVERGED", True))
        self.assertNotEqual(fast.run(A, u, 0.5).reason, "CONVERGED")

    def test_newton_accepts_only_roots(self):
        text = """
            def f(x, a, b, c, d):
                reprise.linalg.newton_krylov(lambda v: a * (v - c) ** 2 + b * np.exp(b * (v - c)) - d, x)
        """
        fast = self.jit(text)
        for start, terms, root in [
            ([1e5, 1], (1, 0, 0, [1e10, 4]), [1e5, 2]),
            ([2e5, 100], (1, 0, 0, [1e10, 4]), [1e5, 2]),
            ([1, 1e-9], (0, 1, 0, [1, 2]), [0, np.log(2)]),
            ([1, 0.5], (0, 1, 0, [1, 1]), [0, 0]),
            ([1e9, 1e9], (0, 1, 1e9, [-1, -1]), None),
            ([1e6 + 1, 1e6], (1, 0, 1e6, [-1e-5, 0]), None),
        ]:
            result = fast.run(x := np.array(start, float), *map(float, terms[:3]), np.array(terms[3], float))
            self.assertEqual(result.reason == "CONVERGED", root is not None, f"{start}: {result.summary}")
            if root:
                np.testing.assert_allclose(x, root, 1e-6, 1e-7)

    def test_a_description_calls_them(self):
        graph = session().load("""
            buffers { name: "A" shape: ["n", "n"] sparse: true }
            buffers { name: "b" shape: "n" }
            buffers { name: "x" shape: "n" }
            nodes { compute: "b *= 2; reprise.linalg.cg(A, b, x, reprise.linalg.amg(A))" }
        """)
        A, b = poisson(20), numbers(400)
        executable = graph.instantiate({"A": A, "b": b})
        result = executable.replay()
        self.assertEqual((result.reason, result.setup_seconds > 0), ("CONVERGED", True))
        self.assertLessEqual(relative_residual(A, 2 * b, executable.buffer("x").read()), 1e-8)

    def test_under_python_a_set_up_says_where_it_runs(self):
        with self.assertRaisesRegex(reprise.Error, "only Reprise can run the set-up of amg"):
            linalg.amg(poisson(3))
