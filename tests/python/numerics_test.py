"""Random numbers, Fourier transforms and dense factorisations."""

import sys
from pathlib import Path

import numpy as np
import reprise
from oracle import Case, numbers, plainly, poisson, session, simulator
from reprise._random import philox

sys.path.append(str(Path(__file__).parent / "programs"))
from langevin import langevin
from split_step import split_step
from subspace import subspace


class RandomTest(Case):
    def test_the_published_vectors(self):
        """Of Random123's kat_vectors, for philox4x32 with 10 rounds."""
        ones = 2**64 - 1
        for key, position, draw, expected in [
            (0, 0, 0, (0xE169C58D_6627E8D5, 0x9B00DBD8_BC57AC4C)),
            (ones, ones, ones, (0x41C83B0E_408F276D, 0x6D5451FD_A20BC7C6)),
            (0x299F31D0_A4093822, 0x85A308D3_243F6A88, 0x03707344_13198A2E, (0x94FDCCEB_D16CFE09, 0x24126EA1_5001E420)),
        ]:
            self.assertEqual(
                tuple(int(half[0]) for half in philox(key, np.array([position], np.uint64), draw)), expected
            )
        whole = self.jit("def f():\n    return reprise.Random(0).integers(0, 2**64, dtype=np.uint64)")
        self.assertEqual(whole(), 0x9B00DBD8_BC57AC4C)

    def test_every_back_end_draws_what_python_does(self):
        text = """
            def f(rng, n, steps):
                x = np.zeros((n, 3))
                for _ in range(steps):
                    x += rng.random(x.shape) + rng.integers(-5, 10**12, (n, 1))
                own = reprise.Random(n)
                normal = own.standard_normal(n), own.standard_normal(), own.normal(x[0] % 1, 2), own.uniform(1, 3, 2)
                return x, normal, rng.random(4, np.float32), rng.random(), rng.integers(3), rng.integers(np.arange(1, 4))
        """
        for daemon, mode in [(session(), "auto"), (simulator(), "while"), (simulator(), "resident")]:
            fast, ours, theirs = (
                self.jit(text, session=daemon, loop_mode=mode),
                reprise.Random(2**63 + 7),
                reprise.Random(2**63 + 7),
            )
            for _ in range(2):
                (x, normal, *rest), expected = fast(ours, 300, 3), fast.function(theirs, 300, 3)
                np.testing.assert_array_equal(
                    np.hstack([x.ravel(), *rest]), np.hstack([expected[0].ravel(), *expected[2:]])
                )
                np.testing.assert_allclose(np.hstack(normal), np.hstack(expected[1]), 1e-13, 1e-14)

    def test_a_run_in_ten_replays_draws_what_one_does(self):
        graph = session().load_file(Path(__file__).parent / "programs/langevin.py")
        whole, cut = (
            graph.instantiate({"n": 20_000, "x": 0, "rng": 7, "steps": steps, "dt": 0.1}) for steps in (100, 10)
        )
        self.assertAlmostEqual(whole.replay().monitors["variance"], 1 / (1 - 0.1 / 2), delta=0.04)
        for _ in range(10):
            cut.replay()
        np.testing.assert_array_equal(cut.buffer("x").read(), whole.buffer("x").read())
        langevin(x := np.zeros(20_000), reprise.Random(7), 100, 0.1)
        np.testing.assert_allclose(whole.buffer("x").read(), x, atol=1e-12)

    def test_bad_bounds(self):
        self.refuses("def f(n):\n    return reprise.Random(1).integers(n)", "low must be below high", 0)
        self.refuses("def f(n):\n    return reprise.Random(n).random()", "seed cannot be negative", -1)


class LibraryTest(Case):
    """Every size goes to a library."""

    daemon = staticmethod(lambda: session(REPRISE_TUNE="all"))

    def test_fourier_transforms(self):
        lines = """
            np.fft.fft(z), np.fft.ifft(z, axis=0, norm="ortho"), np.fft.rfft(x), np.fft.irfft(z, 2 * z.shape[1] - 1)
            np.fft.ifft2(z), np.fft.irfftn(np.fft.rfft2(x), (5, 12), (0, 1), "forward"), np.fft.fft(x[0], 3), np.fft.irfft(z[0], 4)
            np.fft.fftshift(x), np.fft.ifftshift(x, 1), np.fft.fftfreq(x.shape[1], 0.1), np.fft.rfftfreq(x.shape[1])
        """
        self.table(
            lines, *[{"z": numbers(shape, complex), "x": numbers(shape)} for shape in [(6, 16), (7, 101), (9, 60)]]
        )
        self.agree(
            "def f(x):\n    return np.fft.fftn(x), np.fft.irfftn(x, (-1,), (3,))", numbers((2, 3, 4, 5), np.float32)
        )

    def test_factorisations(self):
        text = """
            def f(a, b):
                h = a @ a.conj().mT + np.eye(a.shape[-1])
                values, vectors = np.linalg.eigh(np.tril(h))
                return (
                    np.linalg.solve(a, b), np.linalg.det(a), np.linalg.cholesky(h), *np.linalg.qr(b),
                    values, vectors * vectors[..., :1, :].conj(),
                )
        """
        for shape, kind in [((11,), float), ((3, 5), complex)]:
            self.agree(text, numbers((*shape, shape[-1]), kind), numbers((*shape, 2), kind), rtol=1e-9)

    def test_other_forms(self):
        self.table(
            """
            np.linalg.inv(a[:4]), np.linalg.solve(a[:4], a[0]), np.linalg.cholesky(a.T @ a, upper=True)
            tuple(np.linalg.qr(a, "complete")), tuple(np.linalg.qr(a.T)), np.linalg.det(a[[0, 1, 2, 3]] * [1, 1, 0, 1])
            """,
            {"a": numbers((6, 4), np.float32)},
        )

    def test_least_squares(self):
        fast = self.jit("def f(a, b):\n    return np.linalg.lstsq(a, b)")
        a = numbers((9, 4), complex)
        for matrix in [a, a[:, [0, 1, 1, 2]], a.T[:3].copy(), 0 * a]:
            self.agree(fast, np.ascontiguousarray(matrix), numbers((len(matrix), 2)), rtol=1e-9)

    def test_a_bad_matrix_is_an_error_that_names_the_call(self):
        for call, singular in [("solve(a, a)", "singular"), ("cholesky(a)", "not positive definite"), ("eigh(a)", "")]:
            text, name = f"def f(a):\n    return np.linalg.{call}", "np.linalg." + call.partition("(")[0]
            self.refuses(text, f"{name}: the matrix has a NaN", np.full((3, 3), np.inf))
            if singular:
                self.refuses(text, f"{name}: the matrix is {singular}", np.ones((3, 3)))


class GeneratedTest(LibraryTest):
    """No size does."""

    daemon = staticmethod(lambda: session(REPRISE_TUNE="none"))

    def test_triangular_systems_whose_size_varies(self):
        text = """
            def f(a, b):
                total = scipy.linalg.solve_triangular(a, b, "T", True, True)
                for k in range(1, len(a)):
                    total[:k] += scipy.linalg.solve_triangular(a[:k, :k], b[:k])
                    total[:k] += np.linalg.lstsq(a[: k + 1, :k], b[: k + 1])[0]
                return total
        """
        self.agree(text, numbers((5, 5)), numbers(5), rtol=1e-9)
        self.refuses(
            "def f(a):\n    return scipy.linalg.solve_triangular(a, a)",
            "triangular: the matrix is singular",
            1 - np.eye(2),
        )

    def test_each_item_solves_its_own_system(self):
        text = """
            def f(a, b):
                for p in prange(len(a)):
                    b[p] = np.linalg.solve(a[p], b[p])
        """
        self.agree(text, numbers((50, 3, 3)), numbers((50, 3)), rtol=1e-9)


class ProgramsTest(Case):
    def test_split_step(self):
        psi = (1 + 0j) / np.cosh(np.linspace(-20, 20, 101))
        self.agree(split_step, psi, steps=50)
        for daemon, mode, call in [(simulator(), "resident", False), (simulator(REPRISE_TUNE="all"), "while", True)]:
            fast = self.jit(split_step, session=daemon, loop_mode=mode)
            self.agree(fast, psi[:60].copy(), steps=3)
            self.assertEqual("by a library" in fast.explain(psi[:60].copy()).text, call)

    def test_subspace(self):
        A, X = poisson(4), numbers((16, 3))
        expected = plainly(subspace, A, X.copy())
        for daemon in [session(), simulator(REPRISE_TUNE="all")]:
            np.testing.assert_allclose(self.jit(subspace, session=daemon)(A, X.copy()), expected, 1e-10)

    def test_the_routines_of_a_gpu(self):
        text = "def f(a):\n    return np.linalg.inv(a), np.linalg.cholesky(a @ a.mT), np.fft.irfft(np.fft.rfft(a))"
        for libraries in "10":
            fast = self.jit(text, session=simulator(REPRISE_TUNE="all", REPRISE_SIM_LIBRARIES=libraries))
            self.agree(fast, numbers((2, 4, 4)), rtol=1e-9)
