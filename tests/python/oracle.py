"""Runs one function under NumPy and under Reprise, and compares all that it returns and changes."""

import atexit
import copy
import functools
import itertools
import linecache
import math
import os
import shutil
import tempfile
import textwrap
import unittest
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import reprise
import scipy.linalg
import scipy.sparse
import scipy.special

FOLDER = Path(tempfile.mkdtemp(prefix="reprise-"))
atexit.register(shutil.rmtree, FOLDER)
_numbers = itertools.count()


def _with_flags(variable, flags):
    if not flags:
        return os.environ[variable]
    daemon = FOLDER / f"reprised{next(_numbers)}"
    daemon.write_text(f'#!/bin/sh\nexec "{os.environ[variable]}" "$@" {" ".join(flags)}\n')
    daemon.chmod(0o755)
    return str(daemon)


@functools.cache
def session(*flags, **environment):
    """Its daemon compiles without optimising, which takes a third of the time, unless REPRISE_TEST_OPTIMISE is set."""
    compiler = FOLDER / "c++"
    level = "" if os.environ.get("REPRISE_TEST_OPTIMISE") else "-O0"
    compiler.write_text(f'#!/bin/sh\nexec "{os.environ.get("REPRISE_CXX", "c++")}" "$@" {level}\n')
    compiler.chmod(0o755)
    environment["REPRISE_DAEMON"] = _with_flags("REPRISE_DAEMON", flags)
    # The cache would not tell this compiler's code from the real one's.
    with mock.patch.dict(
        os.environ, REPRISE_CXX=str(compiler), REPRISE_CACHE_DIR=os.environ["REPRISE_CACHE_DIR"] + level, **environment
    ):
        return reprise.Session(backend="cpu")


@functools.cache
def simulator(*flags, **environment):
    with mock.patch.dict(os.environ, REPRISE_DAEMON=_with_flags("REPRISE_TEST_SIMULATOR", flags), **environment):
        return reprise.Session(backend="cuda")


def define(text):
    """The last function of a module, which has no file, as in a notebook."""
    text = textwrap.dedent(text).lstrip("\n")
    file = f"/cells/{next(_numbers)}/cell.py"
    linecache.cache[file] = (len(text), None, text.splitlines(True), file)
    names = {
        "np": np,
        "math": math,
        "scipy": scipy,
        "reprise": reprise,
        "prange": reprise.prange,
        "iterate": reprise.iterate,
    }
    exec(compile(text, file, "exec"), names)  # noqa: S102
    return [value for value in names.values() if getattr(value, "__globals__", None) is names][-1]


def plainly(function, *arguments, **keywords):
    with warnings.catch_warnings(action="ignore"):
        return function(*arguments, **keywords)


def assert_same(got, expected, where="the value", rtol=None):
    if isinstance(expected, (tuple, list, dict)):
        assert type(got) is type(expected) and len(got) == len(expected), f"{where}: {got!r} is not {expected!r}"
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_same(got[key], expected[key], f"{where}[{key!r}]", rtol)
    elif scipy.sparse.issparse(expected):
        assert_same(got.toarray(), expected.toarray(), where, rtol)
    elif isinstance(expected, (np.ndarray, np.generic, bool, int, float, complex)):
        a, b = np.asarray(got), np.asarray(expected)
        forms = [(isinstance(x, np.ndarray), y.dtype, y.shape) for x, y in [(got, a), (expected, b)]]
        assert forms[0] == forms[1], f"{where}: {got!r} is not like {expected!r}: {forms}"
        if b.dtype.kind not in "fc":
            return np.testing.assert_array_equal(a, b, where)
        rtol = rtol or (2e-5 if b.dtype in (np.float32, np.complex64) else 1e-11)
        np.testing.assert_allclose(a, b, rtol, rtol * np.abs(b[np.isfinite(b)]).max(initial=1e-3), err_msg=where)
    else:
        assert got is expected or got == expected or callable(expected), f"{where}: {got!r} is not {expected!r}"


class Case(unittest.TestCase):
    daemon = staticmethod(session)

    def jit(self, function, **options):
        return reprise.jit(
            define(function) if isinstance(function, str) else function, **{"session": self.daemon(), **options}
        )

    def agree(self, function, *arguments, rtol=None, **keywords):
        """`function` may be its text, or what `jit` has made."""
        fast = function if isinstance(function, reprise.Jitted) else self.jit(function)
        ours, theirs = copy.deepcopy(arguments), copy.deepcopy(arguments)
        expected = plainly(fast.function, *theirs, **keywords)
        assert_same(fast(*ours, **keywords), expected, rtol=rtol)
        assert_same(ours, theirs, "arguments", rtol)

    def agree_on_the_simulator(self, function, *arguments, rtol=None):
        for mode in ["while", "resident", "host"]:
            with self.subTest(mode=mode):
                self.agree(self.jit(function, session=simulator(), loop_mode=mode), *arguments, rtol=rtol)

    def refuses(self, function, message, *arguments):
        with self.assertRaisesRegex(reprise.Error, message):
            self.jit(function)(*arguments)

    def table(self, expressions, *cases):
        """Each expression, one to a line, for each dict of arguments for which NumPy has a value. Many share a compile."""
        lines = (
            [line.strip() for line in expressions.strip().splitlines()] if isinstance(expressions, str) else expressions
        )
        compiled, used, faults = functools.cache(self._of_lines), set(), []
        for case in cases:
            valid = tuple(line for line in lines if self._has_value(line, case))
            used.update(valid)
            for first in range(0, len(valid), 48):
                faults += self._bisect(compiled, valid[first : first + 48], case)
        assert not faults, "\n".join(faults)
        self.assertEqual([line for line in lines if line not in used], [], "NumPy has no value for these")

    def _of_lines(self, lines, names):
        return self.jit(
            f"def f({', '.join(names)}):\n    return [\n" + "".join(f"        {line},\n" for line in lines) + "    ]"
        )

    def _has_value(self, line, case):
        try:
            value = plainly(self._of_lines((line,), case).function, *copy.deepcopy(case).values())[0]
        except (TypeError, ValueError, IndexError, ArithmeticError, AttributeError, NotImplementedError):
            return False
        return getattr(value, "dtype", None) != np.float16

    def _bisect(self, compiled, lines, case):
        """What is wrong, line by line."""
        try:
            self.agree(compiled(lines, tuple(case)), *case.values())
        except (AssertionError, reprise.Error) as error:
            if len(lines) == 1:
                forms = {name: (str(getattr(value, "dtype", value)), np.shape(value)) for name, value in case.items()}
                return [f"{lines[0]} for {forms}: {' '.join(str(error).split())[:500]}"]
            return self._bisect(compiled, lines[: len(lines) // 2], case) + self._bisect(
                compiled, lines[len(lines) // 2 :], case
            ) or [f"only together: {lines}: {error}"]
        return []


def numbers(shape, dtype=np.float64, seed=0):
    """Of both signs, where the type has them, and without zeros."""
    random = np.random.default_rng([seed, *np.atleast_1d(shape).astype(int)])
    kind = np.dtype(dtype).kind
    if kind == "c":
        return np.asarray(numbers(shape, seed=seed) + 1j * numbers(shape, seed=seed + 100), dtype)
    if kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    sizes = random.uniform(0.25, 3, shape) if kind == "f" else random.integers(1, 7, shape)
    return np.asarray(sizes * (1 if kind == "u" else random.choice([-1, 1], shape)), dtype)


def poisson(side):
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))
