"""What goes into a `jit` function, what comes out, and what it finds around the function."""

import collections
import contextlib
import dataclasses
import functools
import importlib.util
import io
import os
import pickle
import signal
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import reprise
import scipy.sparse
from oracle import FOLDER, Case, define, numbers, poisson, session

ENDLESS = "def f(x):\n    for _ in iterate(2**60, monitors={'first': lambda: x[0]}):\n        x += 1"


def compilations():
    return reprise.status(session().address).compilations


class ArgumentsTest(Case):
    def test_any_layout_is_written_in_place(self):
        function = self.jit("def f(x):\n    x += np.arange(x.shape[-1])\n    return x")
        for view in [lambda a: a, np.transpose, lambda a: a[::2, ::-1], lambda a: a[:, 1], lambda a: a.view(">i8")]:
            ours, theirs = np.arange(12).reshape(4, 3), np.arange(12).reshape(4, 3)
            self.assertIs(function(x := view(ours)), x)
            function.function(view(theirs))
            np.testing.assert_array_equal(ours, theirs)

    def test_new_values_and_sizes_do_not_compile(self):
        function = self.jit(
            "def f(x, n, scale, on):\n    for _ in range(n):\n        x[1:-1] = scale * x[2:] if on else x[:-2]\n    return np.full(n, scale)"
        )
        self.agree(function, numbers(9), 3, 0.5, True)
        before = compilations()
        for arguments in [(numbers(9), 4, 0.0, False), (numbers(9), 4, -0.0, True), (numbers(40), 2, 3.0, True)]:
            self.agree(function, *arguments)
            self.assertEqual(np.signbit(function(*arguments)[0]), np.signbit(arguments[2]))
        self.assertEqual(compilations(), before)
        for arguments in [
            (numbers(1), 2, 3.0, True),
            (numbers(2), 0, 3.0, True),
            (numbers(9, np.float32), 1, 2, False),
            (numbers(9), 3, np.float32(2), True),
        ]:
            self.agree(function, *arguments)

    def test_a_number_may_decide_what_is_written_and_returned(self):
        function = self.jit("def f(x, y, axis):\n    (x, y)[axis][0] += 1\n    return x.sum(axis)")
        for axis in [0, 1, 0]:
            self.agree(function, numbers((2, 3)), numbers(4), axis)

    def test_one_array_twice_is_one_array_and_an_overlap_is_refused(self):
        function = self.jit("def f(x, y):\n    x += 1\n    return y * 1")
        x = np.zeros(4)
        self.assertEqual(list(function(x, x)), [1] * 4)
        self.assertEqual(list(function(x[::2], x[1::2])), [1] * 2)
        with self.assertRaisesRegex(reprise.Error, '"x", which shares memory'):
            function(x[1:], x[:-1])
        with self.assertRaisesRegex(reprise.Error, '"x", which is read-only'):
            function(np.broadcast_to(x, (4,)), np.zeros(4))
        self.assertEqual(list(x), [2, 1, 2, 1])
        A = poisson(2).tocoo()
        self.refuses("def f(d, A):\n    d *= 2\n    return A @ d[:4]", "shares memory", A.data, A)

    def test_sparse_arrays_of_every_format_and_their_changes(self):
        function = self.jit("def f(A, x):\n    return A @ x")
        A = scipy.sparse.triu(poisson(3), format="csr")
        for form in [A, A.tocsc(), A.tocoo(), A.todia(), scipy.sparse.csr_matrix(A), A.toarray()]:
            self.agree(function, form, numbers(9))
        for change in [A.data, A.indices]:
            change[0] += 4
            np.testing.assert_allclose(function(A, numbers(9)), A @ numbers(9))

    def test_structures_and_functions(self):
        @dataclasses.dataclass
        class Grid:
            u: np.ndarray
            step: float

        function = self.jit(
            "def f(grid, pair, more, g, kind=None):\n    grid.u[:] = g(pair.a * grid.step + more['b'][1])\n    return grid.u.astype(kind)"
        )
        grid, pair = Grid(np.zeros(2), 0.5), collections.namedtuple("Pair", "a b")(np.ones(2), "unused")
        for g, expected in [(np.negative, -3.5), (lambda x: x + 1, 4.5), (functools.partial(np.multiply, 2), 7)]:
            self.assertEqual(function(grid, pair, {"b": [2, 3]}, g, kind=np.float32).dtype, np.float32)
            self.assertEqual(list(grid.u), [expected] * 2)
        self.refuses("def f(items):\n    items.append(1)", "a list or a dict from outside", [0])

    def test_numpy_scalars_are_parameters_and_keywords_are_the_functions(self):
        function = self.jit("def f(n, x, **more):\n    return np.full(n, x * more['timeout']), n, x")
        for n, x in [(np.int64(3), np.float32(0.1)), (np.int32(2), np.uint64(2**63)), (np.uint8(2), np.True_)]:
            self.agree(function, n, x, timeout=1)

    def test_a_method_of_a_dataclass(self):
        @dataclasses.dataclass(slots=True)
        class Scaled:
            by: float

            @reprise.jit(session=session())
            def sum(self, x):
                return sum(x) * self.by

        self.assertEqual(Scaled(2.0).sum(np.ones(3)), 6)

    def test_what_it_cannot_take(self):
        for value, message in [
            (np.zeros(2, np.float16), "not float16"),
            (np.ma.array([1]), "MaskedArray"),
            ({1}, "cannot use a set"),
        ]:
            self.refuses("def f(x):\n    return x * x", message, value)
        with self.assertRaises(TypeError):
            self.jit("def f(x):\n    pass")(1, 2)

    def test_buffers_stay_on_the_device(self):
        x = session().upload(np.arange(3.0))
        function = reprise.jit(define("def f(x, y):\n    x += y\n    return x, x.sum()"))
        function(x, np.ones(3))
        self.assertEqual(function(x, np.ones(3)), (x, 9))
        self.assertEqual(list(x.read()), [2, 3, 4])


class SurroundingsTest(Case):
    def test_it_follows_the_names_that_the_function_uses(self):
        function = self.jit("""
            from numpy import sqrt
            scale, small, large, table = 2, np.ones(3), np.ones(100), {"k": [1]}

            @reprise.jit
            def g(x, by=np.array([1.0,
                                  2.0]).sum()):
                return sqrt(x) * by

            def f(x):
                return helpers.h(g(x)) * scale + small[1] + large[1] + table["k"][0]
        """)
        names = function.function.__globals__
        names["g"] = reprise.jit(names["g"].function, session=session())
        names["helpers"] = types.ModuleType("helpers")
        for change in [
            "helpers.h = np.cos",
            "scale = 3",
            "small[1] = 5",
            "large[1] = 6",
            "table['k'][0] = 7",
            "helpers.h = np.sin",
        ]:
            exec(change, names)  # noqa: S102
            self.agree(function, 4.0)

    def test_closures_and_two_lambdas_on_a_line(self):
        by = 1
        pair = self.jit(lambda x: x + by), self.jit(lambda x: max([x, 0], key=lambda y: y) * by)
        self.assertEqual([function(5) for function in pair], [6, 5])
        by = 2
        self.assertEqual([function(5) for function in pair], [7, 10])

    def test_a_file_that_has_changed_is_not_run(self):
        text = "def f(x):\n    for _ in range(3):\n        x += 1\n        x *= 2\n    return x\n"
        (path := FOLDER / "edited.py").write_text(text)
        module = importlib.util.module_from_spec(spec := importlib.util.spec_from_file_location("edited", path))
        spec.loader.exec_module(module)
        path.write_text(text.replace("    x *=", "x *="))
        self.refuses(module.f, "edited.py:1: the file no longer holds", 1)

    def test_a_pickled_copy_needs_no_source(self):
        function = self.jit(
            "TABLE = np.arange(99)\ndef g(k):\n    return TABLE[k]\ndef f(k, timeout=2):\n    return g(k) * timeout"
        )
        self.assertEqual(pickle.loads(pickle.dumps(function))(4, timeout=3), 12)


class WaitingTest(Case):
    def test_progress(self):
        samples = []
        function = self.jit("def f(x):\n    for _ in iterate(3, monitors={'first': lambda: x[0]}):\n        x += 1")
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            function.run(np.zeros(2), on_progress=samples.append, progress=True)
        self.assertEqual(
            [(sample.iteration, sample.monitors["first"]) for sample in samples], [(k, k) for k in range(4)]
        )
        self.assertIn("f: iteration 3, first 3.000e+00\n", shown.getvalue())

    def test_ctrl_c_from_a_thread_that_runs_meanwhile_cancels(self):
        function, started = self.jit(ENDLESS), threading.Event()
        # A job in the background starts with the signal ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        thread = threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT))
        thread.start()
        with self.assertRaises(KeyboardInterrupt):
            function.run(np.zeros(2), on_progress=lambda _: started.set(), timeout=60)
        thread.join()
        self.assertFalse(session().cancel())

    def test_an_exception_in_a_callback_cancels_and_comes_out(self):
        small, large = np.zeros(2), np.zeros(5000)
        with self.assertRaises(ZeroDivisionError):
            self.jit(ENDLESS.replace("(x)", "(x, y)") + "; y += 1").run(small, large, on_progress=lambda _: 1 / 0)
        self.assertEqual(small[0], large[0])
        self.assertFalse(session().cancel())

    def test_threads_get_their_own_answers(self):
        function = self.jit("def f(x, k):\n    return x.sum() * k")
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(
                list(pool.map(lambda k: function(np.ones(2 + k % 3), k), range(200))),
                [(2 + k % 3) * k for k in range(200)],
            )
