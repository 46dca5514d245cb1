"""Statements, aliases, stop reasons and refusals."""

import numpy as np
import reprise
from oracle import Case, numbers, poisson

X, Y = numbers(6), numbers(6, seed=1)


class StatementsTest(Case):
    def test_a_key_that_looks_like_an_operator(self):
        self.agree('def f(x):\n    return {"**": x, **{"*": 2}}', 1.5)

    def test_assignments_and_functions(self):
        text = """
            TABLE, OPTIONS = np.array([[1, 2], [3, 4]]), {"scale": 2.0, "names": ("a", "b")}

            def power(x, n):
                return 1 if n == 0 else x * power(x, n - 1)

            def counter(start=3, *, by=1):
                def step():
                    nonlocal start
                    start += by
                    return start
                return step

            def f(x, y, how="sum", *rest, **more):
                "A docstring."
                from math import sqrt as root
                a = b = x[0]
                (c, d), *e = (a, b + 1), 2, 3
                step = counter(by=2)
                table = {name: k * x for k, name in enumerate(OPTIONS["names"])}
                total = sum(p * q for p, q in zip(x, y) if p > 0)
                for row in TABLE:
                    total += row[0] * (lambda z, by=OPTIONS["scale"]: z * by)(row[1])
                else:
                    total -= 1
                for k in range(len(x)):
                    if x[k] < 0:
                        break
                if how == "sum" and not rest and (n := len(more)) == 0:
                    return c, d, e, step() + step(), table, total, k, power(x, 3), root(2), n
        """
        self.agree(text, X, Y)

    def test_every_augmented_form(self):
        lines = "".join(
            f"    x {sign}= y\n    x[k] {sign}= 2\n    k {sign}= 1\n    k %= 3\n"
            for sign in ["+", "-", "*", "//", "%", "**", ">>", "<<", "|", "&", "^"]
        )
        self.agree(
            f"def f(x, y, m, k):\n{lines}    m @= m\n    m /= 2\n    return k",
            np.arange(6),
            np.arange(1, 7),
            numbers((2, 2)),
            1,
        )

    def test_aliases(self):
        text = """
            def grow(v):
                v += 1
                v = v * 2
                v[0] = 9

            def f(x, y, n):
                p, tail = x, x[1:]
                tail += x[:-1]
                grow(p)
                q = x + 0
                q.reshape(2, 3).T[0] = 7
                y[::-1] = y
                z = x if y[0] > 0 else y
                z *= 2
                u, v = x, y
                for _ in range(n):
                    u[0] += v[1]
                    u, v = v, u
                u[2] = -1
                return q, z, u, v
        """
        function = self.jit(text)
        for n, y in [(0, Y), (3, Y), (4, -Y)]:
            self.agree(function, X, y, n)

    def test_a_variable_may_start_as_a_number_or_none(self):
        text = """
            def f(x, n):
                total, last = 0, None
                for k in range(n):
                    total = total + x * k
                    if last is not None:
                        total += last
                    last = x[k]
                return total, last
        """
        self.agree(text, X, 4)

    def test_pythons_floats_are_not_rounded_for_a_float32_on_another_path(self):
        text = """
            def f(x, y):
                t, steps, total = 0.0, 0, 0
                while t < 1:
                    dt = min(0.001, 0.5 / abs(x).max())
                    t += dt
                    steps += 1
                for v in x:
                    total += v
                return t, steps, y * dt, x * dt, x / np.sqrt(abs(total))
        """
        function = self.jit(text)
        for scale in [1, 999]:
            self.agree(function, scale * X.astype(np.float32), Y)

    def test_negative_powers_of_integers(self):
        self.agree("def f(n):\n    return 10**-n, sum(2**-k + (-1) ** (k - 1) * 3**k for k in range(n))", 5)

    def test_lengths_that_vary(self):
        text = """
            def f(x, m, n):
                for k in range(n):
                    w = x[k : k * k]
                    w[:] = np.sort(w) + np.argsort(-w, kind="stable") * np.arange(len(w))
                    x[k] += m[k % 5 :, k % 3 :].argmax()
                    if x[k] > 1e9:
                        break
                return np.ones(k + 1).sum()
        """
        self.agree(text, numbers(400).round(), numbers((6, 6)), 12)

    def test_selections(self):
        text = """
            def f(x, m, k):
                keep = x > 0
                m[keep] = m[keep] / x[keep][:, None] * np.linalg.norm(m[keep], axis=1, keepdims=True)
                x[k < 4] = m[:, 0][k[k < 4]] + m[k < 4].sum(1)
                np.add.at(x, k[k < 4], x[k < 4])
        """
        self.agree(text, X, numbers((6, 3)), np.array([0, 99, 3, 3, -1, 7]))

    def test_a_swapped_argument_comes_back_as_itself(self):
        function = self.jit(
            "def f(u, v, n):\n    for _ in range(n):\n        v[:] = u + 1\n        u, v = v, u\n    return u"
        )
        pair = np.zeros(3), np.zeros(3)
        for n in [1, 2]:
            self.assertIs(function(*pair, n), pair[n % 2])

    def test_stores_by_index_keep_the_last_value(self):
        self.agree(
            "def f(x, y, k):\n    x[k] = y\n    y[k] += x\n    x[x > 0] *= y[x > 0]",
            X,
            Y,
            np.array([0, 5, 0, -1, 2, 0]),
        )

    def test_items_of_a_prange_that_depend_on_each_other_run_in_order(self):
        text = """
            def f(x):
                total = 0.0
                for p in prange(1, len(x)):
                    x[p] += x[p - 1]
                for p in prange(len(x)):
                    total += x[p]
                return total
        """
        self.agree(text, numbers(50_000))

    def test_sparse_values_can_be_written(self):
        self.agree("def f(A, x):\n    A.data[:] *= A.indices + 1\n    return A @ x, A.T @ x", poisson(3), numbers(9))


class StopsTest(Case):
    HALVING = """
        def halve(x, most):
            loop = iterate(most, until=lambda: x.max() < 0.1, abort_if=lambda: x[0] < 0, monitors={"top": x.max})
            for _ in loop:
                x /= 2
            return loop.iterations
    """

    def test_iterate(self):
        halve = self.jit(self.HALVING)
        result = halve.run(np.ones(3), 9)
        self.assertEqual(
            (result.reason, result.value, result.monitors, result.loops[0].name),
            ("CONVERGED", 4, {"top": 1 / 16}, "halve"),
        )
        for x, reason in [
            ([8.0, 1], "MAX_ITERATIONS"),
            ([-1.0, 1], "ABORTED"),
            ([1, np.nan], "NON_FINITE"),
            ([1, np.inf], "NON_FINITE"),
        ]:
            with self.assertRaises(reprise.Stopped) as caught:
                halve(np.array(x), 2)
            self.assertEqual(caught.exception.result.reason, reason)
        with self.assertRaises(reprise.Stopped):
            _ = halve.run(np.ones(3), 2).value

    def test_plain_loops_complete_and_only_the_outermost_are_listed(self):
        text = """
            def f(x):
                for _ in iterate(9, until=lambda: x[0] > 99, name="left"):
                    break
                for k in range(5):
                    for _ in range(k):
                        x += 1
        """
        result = self.jit(text).run(np.zeros(99))
        self.assertEqual(
            [(loop.name, loop.reason, loop.iterations) for loop in result.loops],
            [("left", "COMPLETED", 0), ("f", "COMPLETED", 5)],
        )
        self.assertEqual(result.reason, "COMPLETED")

    def test_a_while_that_meets_nan_is_not_done(self):
        for test in ["abs(x).max() > 1e-3", "x[0] > 1e-3", "np.any(x > 1e-3)"]:
            function = self.jit(f"def f(x):\n    while {test}:\n        x[:] = np.sqrt(x - 2)")
            self.assertEqual(function.run(np.full(3, 5.0)).reason, "NON_FINITE")

    def test_assert_and_raise_abort_before_the_next_statement(self):
        function = self.jit(
            'def f(x):\n    assert x[0] > 0, "not $1 positive"\n    if x[1] > 0:\n        raise ValueError("too much")\n    x[2] = 7'
        )
        for x, message in [
            ([0.0, 0, 0], r"cell.py:2.*not \$1 positive"),
            ([1.0, 1, 0], "cell.py:4.*ValueError: too much"),
        ]:
            result = function.run(x := np.array(x))
            self.assertEqual((result.reason, x[2]), ("ABORTED", 0))
            self.assertRegex(result.message, message)

    def test_every_loop_can_be_timed_out(self):
        for body in [
            "x += 1",
            "x[0] += 1",
            "for _ in range(2**60): x[0] += 1",
            "for p in prange(len(x)):\n            while x[p] > -1: x[p] += 1",
        ]:
            self.assertEqual(
                self.jit(f"def f(x):\n    while x[0] > -1:\n        {body}").run(np.zeros(40), timeout=0.05).reason,
                "TIMED_OUT",
            )

    def test_where_python_raises_the_replay_fails(self):
        function = self.jit(
            "def f(x, k, d):\n    return x[k], x[np.arange(2) * d], 1 / (k - 1), k // d, math.sqrt(k + 3)"
        )
        self.agree(function, X, -2, 2)
        for k, d, message in [
            (6, 1, "index 6 is outside axis 0"),
            (0, 7, "index 7"),
            (1, 1, "division by zero"),
            (0, 0, "division by zero"),
            (-4, 1, "math domain"),
        ]:
            with self.assertRaisesRegex(reprise.Error, f"cell.py:2: .*{message}"):
                function(X, k, d)


class RefusalsTest(Case):
    def test_they_name_the_line_its_callers_the_cause_and_a_way(self):
        self.refuses(
            "def g(x):\n    return np.unique(x)\n\ndef f(x):\n    return g(x)",
            r"cell.py:2: .*np.unique.*called from cell.py:5: .*keep a mask",
            X,
        )
        for body, message in {
            "return x[x > 0]": "return the array and the mask",
            "return np.nonzero(x)": "allocates nothing",
            "out = []\n    while x[0] > 0:\n        out.append(x[0])\n    return out": "make an array as long as it may get",
            "return np.zeros(int(x[0]))": "make the array as large as it may get",
            "return np.sqr(x)": 'did you mean "sqrt"',
            "return x + x[1:]": r"shape mismatch: .*6\] and .*5\]",
            "k = x.astype(int)\n    k += x": "write x = x [+] y",
            "if x > 0: pass": r"\.any\(\)",
            "try: pass\n    except Exception: pass": "cannot catch errors",
            "return x // 1j": "cannot be applied",
            "y = x if x[0] > 0 else x[1:]\n    return y": "one type and shape",
            "y = x.reshape(2, 3).T.ravel()\n    y[0] = 1": "cannot be settled",
            "return open('x')": "programs lack",
        }.items():
            with self.subTest(body):
                self.refuses(f"def f(x):\n    {body}", rf"cell.py:\d.*{message}", X)

    def test_limits(self):
        for text, message in {
            "def f(x):\n    return f(x + 1)": "deeper than the limit of 64",
            "def g(x, n):\n    return x if n == 0 else g(x, n - 1) + g(x, n - 1)\ndef f(x):\n    return g(x, 40)": "than the limit of",
            "def f(x):\n    out = []\n    for k in range(10**9):\n        out.append(x)\n    return out": "more than the limit of 512",
            "def f(x):\n    return [[[k for k in range(4000)] for _ in range(4000)] for _ in range(4000)]": "limit of 1000000",
            "def f(x):\n    return x[(None,) * 8]": "more axes than the limit of 8",
        }.items():
            with self.subTest(text):
                self.refuses(text, message, X)
