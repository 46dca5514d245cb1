"""Complex numbers, in programs and descriptions."""

import numpy as np
import reprise
import scipy.sparse
from oracle import Case, numbers, session


def matrix(shape, dtype=complex):
    return scipy.sparse.csr_array(numbers(shape, dtype) * (numbers(shape, seed=1) > 0.5))


class ComplexTest(Case):
    def test_functions_of_elements(self):
        names = """negative abs sign square sqrt exp exp2 expm1 log log1p log2 log10 sin cos tan sinh cosh tanh conj
                   reciprocal isfinite isnan isinf angle real imag rint nan_to_num logical_not"""
        lines = [f"np.{name}(z)" for name in names.split()] + [
            *("z + x", "x - z", "z * w", "z / w", "x / z", "z**2", "z**x", "x**w", "z**-1", "z == w", "z != x", "+z"),
            *("1j * x", "z * 2.5", "z + 1", "np.where(x > 0, z, 0)", "np.isclose(z, z + 1e-9)", "z.round(1)"),
            *("np.sqrt(x * (1 + 0j))", "x.astype(complex)", "z.astype(bool)", "x.imag", "np.log(x + 0j)", "0j**abs(z)"),
        ]
        for kind, real in [(np.complex128, np.float64), (np.complex64, np.float32)]:
            self.table(lines, {"z": numbers(5, kind), "w": numbers(5, kind, 1), "x": numbers(5, real, 2)})

    def test_extreme_sizes_neither_overflow_nor_vanish(self):
        z = np.array([3e200 + 4e200j, 3e-200 - 4e-200j, 0, 800 + 1j, -800])
        self.agree("def f(z):\n return [*abs(z), *np.sqrt(z), *(z[:2] / z[:2].conj()), *np.tanh(z[2:])]", z)

    def test_whole_arrays(self):
        self.table(
            """
            z.sum(), z.sum(axis=0), z.mean(axis=1), z.var(), z.std(axis=0), z.prod(axis=1), z.cumsum(), z.cumprod(axis=0)
            np.linalg.norm(z), np.linalg.norm(z, axis=1), np.linalg.norm(z[0], 1), z.any(), np.diff(z), z.trace()
            z @ z.conj().T, x @ z.T, z[0] @ x[1], np.vdot(z, z), np.vdot(z[0], x[0]), np.outer(z[0], z[1])
            np.einsum("ij,kj->ik", z, x), np.tensordot(z, z), np.diag(z[0]), np.tril(z), np.eye(2, dtype=complex)
            z.T, z.reshape(-1), z[::-1, [0, 2]], np.roll(z, 1, 0), np.pad(z, 1), np.concatenate([z, x]), np.tile(z, 2)
            np.zeros(3, complex), np.full(2, 1j), np.ones_like(z), np.array([1, 2j]), np.array([z[0], x[0]])
            np.linspace(0, 1j, 3), np.mgrid[0:1:3j], z[x > 0].sum(), z.dtype == complex, z.dtype.itemsize, np.iscomplexobj(z)
            z[0, 0], z[0, 0].item(), complex(z[0, 1]), abs(z[1, 1]), z[0, 0].conjugate(), [row.sum() for row in z]
            """,
            {"z": numbers((3, 4), complex), "x": numbers((3, 4))},
        )

    def test_pythons_own(self):
        self.table(
            """
            c * c - 1, c / 2, 2 / c, c**2, abs(c), c.real, c.imag, c.conjugate(), -c, c == 1, complex(1, c), bool(c)
            np.exp(c), c * np.ones(2, np.float32), c * np.arange(2), isinstance(c, complex), np.complex64(c)
            """,
            {"c": 1.5 - 2j},
        )

    def test_writes_and_aliases(self):
        text = """
            def f(z, w, steps):
                total = 0
                for k in range(steps):
                    z *= 1j
                    z[1:] += z[:-1].conj()
                    z.imag[0] = k
                    z[abs(z) > 4] /= 2
                    np.add.at(w, [0, 0], 1j)
                    total += z[0]
                    z, w = w, z * 0.5
                    np.multiply(z, 2, out=z)
                return total, z, w
        """
        for steps in [1, 4]:
            self.agree(text, numbers(6, complex), numbers(6, complex, 1), steps)
        self.agree_on_the_simulator(text, numbers(300, complex), numbers(300, complex, 1), 3)

    def test_each_item_iterates_to_its_own_end(self):
        text = """
            def f(c, last):
                counts = np.zeros(len(c), int)
                for p in prange(len(c)):
                    z = 0j
                    while abs(z) < 2 and counts[p] < 20:
                        z = z * z + c[p]
                        counts[p] += 1
                    last[p] = z
                return counts
        """
        arguments = numbers(40, complex) / 4, np.zeros(40, complex)
        self.agree(text, *arguments, rtol=1e-9)
        self.assertNotIn("one after another", self.jit(text).explain(*arguments).text)

    def test_sparse_matrices(self):
        text = """
            def f(A, B, z, x):
                C = 2j * B - A
                return A @ z, A @ x, B @ z, z @ A, A.conj().T @ z, C @ np.outer(z, x), A.diagonal(), A.data[:3]
        """
        for form in ["csr", "csc"]:
            self.agree(text, matrix((7, 7)).asformat(form), matrix((7, 7), float), numbers(7, complex), numbers(7))

    def test_nothing_drops_an_imaginary_part(self):
        z, x = numbers(3, complex), numbers(3)
        for line in ["x[:] = z", "x += z", "x[0] = z[0]", "z.astype(float)", "float(z[0])", "np.add(z, 1, out=x)"]:
            self.refuses(f"def f(z, x):\n    {line}", r"\.real", z, x)
        for line in ["z.max()", "z < 1", "np.sort(z)", "z // 2", "np.arcsin(z)", "x[z[0]]"]:
            self.refuses(f"def f(z, x):\n    return {line}", "complex", z, x)

    def test_a_description(self):
        graph = session().load("""
            buffers { name: "A" type: C128 shape: ["n", "n"] sparse: true }
            buffers { name: "z" type: C128 shape: "n" }
            buffers { name: "w" type: C64 shape: "n" }
            nodes { compute: "total = 0; size = 9" }
            nodes { loop {
              nodes { compute: "y = A @ z; z = y / norm(y) * 1j; total += z[0]; size = abs(total); w += total" }
              max_iterations: "3"
              monitors { name: "size" value: "size" }
            } }
        """)
        A, z, w, total = matrix((5, 5)), numbers(5, complex), np.full(5, 2, np.complex64), 0
        executable = graph.instantiate({"A": session().upload(A), "z": session().upload(z), "w": 2})
        for _ in range(3):
            z = A @ z / np.linalg.norm(A @ z) * 1j
            total += z[0]
            w += total
        self.assertAlmostEqual(executable.replay().monitors["size"], abs(total))
        np.testing.assert_allclose(executable.buffer("z").read(), z, 1e-12)
        np.testing.assert_allclose(executable.buffer("w").read(), w, 1e-5)
        with self.assertRaisesRegex(reprise.Error, 'buffer "z" is F64, but the graph declares C128'):
            executable.update_and_wait({"z": session().upload(z.real.copy())})
        with self.assertRaisesRegex(reprise.Error, '"z" is complex'):
            session().load('buffers { name: "z" type: C64 } nodes { loop { until: "z > 1" max_iterations: "1" } }')
