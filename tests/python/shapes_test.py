"""Loops that are shaped for their sizes, against NumPy. The sizes leave remainders in every strip and tile."""

import functools
import os
from unittest import mock

import numpy as np
import reprise
import scipy.sparse
from oracle import Case, numbers, poisson, simulator


@functools.cache
def optimising():
    """A vectorised loop is other code than the one that session() compiles."""
    return reprise.Session(backend="cpu")


@functools.cache
def without_cublas():
    with mock.patch.dict(os.environ, REPRISE_SIM_LIBRARIES="0"):
        return simulator.__wrapped__()


class ShapesTest(Case):
    def check(self, text, *arguments, on_cpu=(), on_gpu=(), gpu=simulator, rtol=None):
        """`on_cpu` and `on_gpu` are what the plans must say."""
        for session, mode, words in [(optimising(), None, on_cpu), (gpu(), "while", on_gpu)]:
            with self.subTest(backend=session.backend):
                function = self.jit(text, session=session, loop_mode=mode)
                self.agree(function, *arguments, rtol=rtol)
                for word in words:
                    self.assertIn(word, function.explain(*arguments).text)

    def test_products_in_every_order(self):
        text = """
            def f(a, b, c, s):
                return a @ b, a.T @ c, c @ b.T, b.T @ a.T, np.maximum(a @ b + (a * 2) @ b, c).sum(), s @ s[0].T, a[3:, 1:] @ b[1:, ::2]
        """
        tiles = ["products in tiles"]
        arrays = numbers((131, 263)), numbers((263, 37)), numbers((131, 37)), numbers((5, 19, 14), np.float32)
        self.check(text, *arrays, on_cpu=tiles, on_gpu=tiles)

    def test_a_large_product_goes_to_cublas_if_it_is_there(self):
        text = """
            def f(a, b):
                for _ in range(2):
                    a = (a @ b.T) @ (b / 900)
                return a, b.T @ a[:259]
        """
        arrays = numbers((487, 261)), numbers((259, 261))
        self.check(text, *arrays, on_gpu=["dense product in cuBLAS"])
        self.check("def f(a, b):\n    return a @ b.T", *arrays, on_gpu=["products in tiles"], gpu=without_cublas)

    def test_a_condition_that_all_share_decides_a_product_or_its_parts(self):
        text = """
            def f(a, tall, x, taken):
                for k in range(2):
                    x = np.where(k == taken, a @ a.T, x + 1)
                    x[0, :2] += np.where(k == taken, tall.sum(axis=0), 1)
                return x
        """
        for taken in [1, 2]:
            self.check(text, numbers((40, 50)), numbers((9001, 2)), numbers((40, 40)), taken)

    def test_a_product_that_is_only_reduced_takes_no_memory(self):
        function = self.jit("def f(x, y):\n    return (x @ y.T).max()", session=simulator(), loop_mode="while")
        plan = function.explain(numbers((2048, 32)), numbers((1024, 32))).text
        self.assertIn("products in tiles", plan)
        self.assertNotIn("cuBLAS", plan)
        self.check(
            "def f(x, y):\n    return (x @ y.T).max(), ((x @ y.T) ** 2).sum()", numbers((131, 40)), numbers((77, 40))
        )

    def test_a_product_keeps_infinities_to_their_own_elements(self):
        a, b = np.abs(numbers((43, 21))), np.abs(numbers((21, 35)))
        a[-1, -1], b[0, -1], b[5, 3] = np.inf, np.inf, np.nan
        self.check("def f(a, b):\n    return a @ b", a, b)

    def test_reductions_over_any_axis(self):
        text = """
            def f(a, k, x):
                softly = np.exp(a - a.max(axis=0))
                return (
                    a.T @ x, a @ a[0], softly / softly.sum(axis=0), np.where(a[0] > 0, (a * a).sum(axis=0), 0),
                    k.argmin(axis=0), k.argmax(axis=1), k.min(axis=0), (k > 2).any(axis=0), np.linalg.norm(a, axis=1),
                )
        """
        self.check(text, numbers((67, 1061)), numbers((67, 1061), np.int32), numbers(67), on_cpu=["folds across"])
        tall = numbers((9001, 13)), numbers((9001, 13), np.int32), numbers(9001)
        self.check(text, *tall, on_cpu=["folds across"], on_gpu=["parts of"])

    def test_the_first_nan_or_tie_is_the_extreme(self):
        a = np.round(numbers((70, 90)))
        a[5:60:7, 3:80:5], a[:, 1], a[2] = np.nan, np.inf, -np.inf
        self.check(
            "def f(a):\n    return a.argmin(0), a.argmax(0), a.argmin(1), a.argmax(1), a.argmax(), a.max(1), a.min(0)",
            a,
        )

    def test_a_sparse_matrix_times_a_block(self):
        text = """
            def f(A, B, x, v):
                for _ in range(2):
                    x, v = A @ x / 4, B @ v / 9
                return x, v, B.T @ x
        """
        long_rows = scipy.sparse.random_array((400, 400), density=0.1, rng=1, format="csr")
        for columns in [3, 45]:
            self.check(text, poisson(20), long_rows, numbers((400, columns)), numbers(400), on_cpu=["folds across"])

    def test_edges_are_parted_from_the_interior(self):
        text = """
            def f(u, line, by, order):
                n = len(line)
                i = np.arange(n)
                v = np.zeros_like(u)
                v[1:-1, 2:] = u[2:, 1:-1] - u[:-2, :-2]
                return (
                    np.roll(u, (1, -2), (0, 1)) + np.roll(u, by, 1) * np.roll(u, -by, 0), v, (u * np.roll(u, 1, 1)).sum(),
                    line[(i + 1) % n] - line[(i - by + n) % n], line[np.minimum(i + 2, n - 1)] + line[i - 1],
                    np.where((i == 0) | (i >= n - 2), 0, line), u[order] * 2, np.pad(u, 2, "edge"),
                )
        """
        for by in [3, -40, 10**6]:
            arguments = numbers((67, 53)), numbers(1500), by, np.arange(-9, 50)
            self.check(text, *arguments, on_cpu=["edges apart"], on_gpu=["edges apart"])

    def test_an_index_past_the_interior_still_fails(self):
        function = self.jit("def f(x, by):\n    return x[np.arange(len(x)) + by] * 2", session=optimising())
        self.agree(function, numbers(5000), -3)
        for by in [1, -5001, 2**62, 2**63 - 1]:
            with self.assertRaisesRegex(reprise.Error, "outside"):
                function(numbers(5000), by)

    def test_all_pairs_need_no_matrix(self):
        text = """
            def f(position, mass):
                apart = position[None] - position[:, None]
                squares = (apart**2).sum(axis=2)
                np.fill_diagonal(squares, np.inf)
                pull = mass * squares**-1.5
                return (apart * pull[:, :, None]).sum(axis=1), pull.max(axis=1)
        """
        self.check(text, numbers((301, 3)), numbers(301), on_cpu=["folds across"])
        huge = self.jit(text, session=optimising()).explain(numbers((4000, 3)), numbers(4000)).text
        self.assertNotRegex(huge, r"over \[(\S+), \1\]")

    def test_nearest_centres(self):
        text = "def f(x, centres):\n    return ((x[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)"
        for features in [5, 40]:
            self.check(text, numbers((203, features)), numbers((21, features), seed=1))

    def test_colliding_sums(self):
        text = """
            def f(k, w, table):
                np.add.at(table, (k % 3, k), 1)
                return np.bincount(k, w, minlength=7)[:7]
        """
        arguments = np.abs(numbers(70001, np.int64)), numbers(70001), np.ones((3, 7), np.int16)
        self.check(text, *arguments, on_cpu=["private sums"], on_gpu=["private sums"])

    def test_vector_maths_and_constant_powers(self):
        names = ["exp", "expm1", "log", "log1p", "sin", "cos", "tan", "arcsin", "arccos", "arctan", "tanh"]
        calls = [f"np.{name}(x)" for name in names] + [f"x ** {power}" for power in [-12, -2, -1.5, -0.5, 2.5, 7]]
        function = self.jit(f"def f(x):\n    return {', '.join(calls)}", session=optimising())
        for kind in [np.float64, np.float32]:
            info = np.finfo(kind)
            odd = [0, info.max, info.smallest_subnormal, np.inf, np.nan, 1, 1e-20, 20, 88.5, 709.5, 740, 1e22]
            x = np.tile(np.concatenate([odd, np.negative(odd), numbers(1009), numbers(998) ** 9]), 2).astype(kind)
            with np.errstate(all="ignore"):
                expected = function.function(x.astype(float))
                for call, got, exact in zip(calls, function(x), expected):
                    with self.subTest(call=call, kind=kind):
                        np.testing.assert_allclose(got, exact.astype(kind), 12 * info.eps, 4 * info.tiny)
                        np.testing.assert_array_equal(*got.reshape(2, -1), "equal arguments, in other lanes")

    def test_vector_maths_under_conditions(self):
        text = """
            def f(x, table, k):
                y = np.where(x > 0.5, np.log(x), np.where(x < -0.5, np.cos(x), -0.0))
                for i in reprise.prange(len(x)):
                    y[i] += np.sin(table[k[i]]) if k[i] < len(table) else np.exp(x[i])
                return y, np.exp(1j * x * y)
        """
        for kind in [np.float64, np.float32]:
            arguments = numbers(2001, kind), numbers(5, kind), np.arange(2001) % 8
            arguments[2][::3] = 10**12
            with np.errstate(all="ignore"):
                self.agree(self.jit(text, session=optimising()), *arguments)

    def test_another_short_length_gets_other_code(self):
        function = self.jit(
            "def f(x, n):\n    return (x[:, None] * np.arange(n // 2)).sum(axis=1), x[:, None] + np.ones(n // 2)"
        )
        for n in [6, 8, 2, 0, 80, 6]:
            self.agree(function, numbers(3000), n)

    def test_long_sorts_with_ties(self):
        text = "def f(a, b):\n    return np.sort(a), np.argsort(a, kind='stable'), np.argsort(b, kind='stable')"
        mostly_alike = np.where(numbers(70001) > -2, 1 + numbers(70001, seed=1) * 1e-13, np.round(numbers(70001), 2))
        self.agree(text, mostly_alike, numbers(70001, np.int64) << np.arange(70001) % 60)
