"""Every function of docs/programs.md against NumPy, over types and shapes."""

import numpy as np
import scipy.sparse
from oracle import Case, numbers

UNARY = [
    "negative",
    "positive",
    "absolute",
    "fabs",
    "sign",
    "square",
    "sqrt",
    "cbrt",
    "reciprocal",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "arcsin",
    "arccos",
    "arctan",
    "sinh",
    "cosh",
    "tanh",
    "arcsinh",
    "arccosh",
    "arctanh",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "round",
    "isfinite",
    "isnan",
    "isinf",
    "signbit",
    "logical_not",
    "invert",
    "deg2rad",
    "rad2deg",
    "conjugate",
    "sinc",
    "nan_to_num",
]
BINARY = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "floor_divide",
    "remainder",
    "fmod",
    "float_power",
    "minimum",
    "maximum",
    "fmin",
    "fmax",
    "arctan2",
    "hypot",
    "copysign",
    "nextafter",
    "logaddexp",
    "logaddexp2",
    "heaviside",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
    "equal",
    "not_equal",
    "logical_and",
    "logical_or",
    "logical_xor",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "gcd",
    "lcm",
    "isclose",
]
ODD = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 1.0, -1.0, 0.5, 2.5, -1.5, 1e-300, 1e150])


def pair(a, b, first=np.float64, second=None):
    return {"a": numbers(a, first), "b": numbers(b, second or first, seed=1)}


class ElementsTest(Case):
    def test_unary(self):
        lines = [f"np.{name}(a)" for name in UNARY] + [
            f"scipy.special.{name}(a)" for name in ["erf", "erfc", "gammaln", "expit"]
        ]
        cases = [
            numbers(5),
            numbers(0),
            numbers((1, 3), np.float32),
            numbers(5, np.int64),
            numbers(5, np.int16),
            np.float64(0.3),
        ]
        self.table(lines, *[{"a": a} for a in [*cases, ODD[[0, 2, 3, 4, 5, 6, 7, 8, 9, 10]]]])

    def test_binary(self):
        cases = [
            pair(5, 5),
            pair(0, 0),
            pair((3, 1), 5, np.float32),
            pair(7, 7, np.int32, np.uint8),
            pair(7, 1, np.int64),
        ]
        self.table([f"np.{name}(a, b)" for name in BINARY], *cases, {"a": ODD[:, None], "b": ODD})

    def test_promotion(self):
        types = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]
        arrays = {f"a{name}": numbers(3, name) for name in types}
        lines = [f"a{a} {'+*'[k % 2]} a{b}" for k, a in enumerate(types) for b in types[k:]]
        lines += [
            f"a{a} {rest}"
            for a in types
            for rest in ["+ 1", "* 0.5", "/ 2", "** 2", "< 2", "* np.float32(2)", "- np.int16(3)"]
        ]
        self.table(lines + [f"a{a}.{how}()" for a in types for how in ["sum", "mean", "max", "cumsum"]], arrays)

    def test_operators(self):
        lines = """
            a ** abs(b)
            abs(a) ** 0.5
            a ** -1
            2 ** abs(a)
            a // b
            a % b
            -a % 4
            a // 4
            a << abs(b)
            a >> abs(b)
            ~(a < b) | (a == b) ^ (a > 0) & (b != 1)
            divmod(a, b)
            +a
            np.where(a > b, a, 0)
            np.where(a, 1.5, b)
            np.clip(a, -1, 2)
            a.clip(min=b)
            np.round(a, 1)
            np.add.outer(a, b)
            np.maximum.outer(a, b)
            np.multiply(a, b, out=np.empty_like(a))
            np.divide(a, b, out=np.zeros(a.shape), where=b > 0)
            a.astype(np.int32)
            a.astype(bool)
            a.astype(np.float32)
            a * [1, 2, 3, 4, 5]
            np.finfo(a.dtype).eps
            np.iinfo(a.dtype).max
        """
        self.table(lines, pair(5, 5), pair(5, 5, np.int64), pair((2, 5), 5, np.int8), pair(5, 5, np.float32, np.int32))

    def test_python_numbers(self):
        lines = [f"a {sign} b" for sign in ["+", "-", "*", "/", "//", "%", "<", "==", "&", "|", "^", "and", "or"]]
        lines += [
            f"math.{name}(a)"
            for name in [
                "exp",
                "sin",
                "cos",
                "tan",
                "atan",
                "tanh",
                "sinh",
                "erf",
                "fabs",
                "floor",
                "ceil",
                "trunc",
                "isnan",
                "isfinite",
                "degrees",
            ]
        ]
        lines += [
            "abs(a)",
            "min(a, b)",
            "max(a, b, -b)",
            "int(a)",
            "float(a)",
            "bool(a)",
            "round(a)",
            "round(a / 7, 2)",
            "pow(a, 2)",
            "not a",
        ]
        lines += [
            "math.sqrt(abs(a))",
            "math.log(abs(a), 3)",
            "math.hypot(a, b)",
            "math.atan2(a, b)",
            "math.fmod(a, b)",
            "math.gcd(a, b)",
        ]
        lines += [
            "sum([a, b])",
            "a if a > b else b",
            "-1 < a <= b",
            "2**70 // 2**68",
            "a * math.pi",
            "math.isclose(a, b)",
            "math.factorial(5)",
        ]
        self.table(lines, *[{"a": a, "b": b} for a, b in [(7, -2), (-7, 3), (2.5, -0.75), (-3.5, 2.0)]])


class WholeArraysTest(Case):
    SHAPES = ((5,), (1,), (0,), (3, 5), (4, 1), (0, 3), (2, 3, 5))

    def each(self, lines, *more):
        self.table(lines, *[{"a": numbers(shape)} for shape in self.SHAPES], {"a": numbers((3, 5), np.int32)}, *more)

    def test_reductions(self):
        names = [
            "sum",
            "prod",
            "mean",
            "var",
            "std",
            "min",
            "max",
            "argmin",
            "argmax",
            "any",
            "all",
            "count_nonzero",
            "linalg.norm",
        ]
        lines = [f"np.{name}(a{rest})" for name in names for rest in ["", ", axis=0", ", axis=-1, keepdims=True"]]
        lines += [
            "a.sum((0, 1))",
            "a.std(ddof=1)",
            "a.max(1)",
            "np.linalg.norm(a, 1)",
            "np.linalg.norm(a, np.inf)",
            "sum(a)",
            "max(a)",
        ]
        self.each(
            lines, {"a": numbers((3, 5), bool)}, {"a": numbers(9, np.float32)}, {"a": np.array([1, np.nan, 3, np.nan])}
        )

    def test_along_an_axis(self):
        lines = """
            np.cumsum(a)
            a.cumsum(0)
            np.cumprod(a, -1)
            np.diff(a)
            np.diff(a, 2, axis=0)
            np.diff(a, prepend=0)
            np.sort(a)
            np.sort(a, 0)
            np.argsort(a, kind="stable")
            np.searchsorted(np.linspace(-2, 2, 9), a)
            np.searchsorted(np.arange(4), a, side="right")
            np.bincount(abs(a).astype(int).ravel(), minlength=8)
            np.bincount(abs(a).astype(int), a, 8)
        """
        self.each(lines)

    def test_shaping(self):
        lines = """
            (a.shape, a.size, a.ndim, len(a), a.dtype == np.float64)
            a.T
            a.reshape(-1, 1)
            a.reshape(a.shape[::-1])
            a.T.ravel()
            a.flatten()
            a.transpose(1, 2, 0)
            np.swapaxes(a, 0, -1)
            np.moveaxis(a, 0, -1)
            np.squeeze(a[None])
            np.expand_dims(a, (0, -1))
            np.flip(a)
            np.flip(a, 0)
            np.roll(a, 2)
            np.roll(a, -7, 0)
            np.roll(a, (1, 2), (0, 1))
            np.pad(a, 2)
            np.pad(a, (1, 2), constant_values=7)
            np.pad(a, 3, "edge")
            np.pad(a, (2, 6), "wrap")
            np.pad(a, 6, "reflect")
            np.pad(a, 2, "symmetric")
            np.concatenate([a, a[:1], 2 * a])
            np.concatenate((a, a), -1)
            np.stack([a, -a], 1)
            np.hstack([a, a])
            np.vstack([a, a])
            np.column_stack([a, a])
            np.append(a, 1)
            np.repeat(a, 2)
            a.repeat(3, axis=0)
            np.tile(a, 2)
            np.tile(a, (2, 1, 3))
            np.diag(a)
            np.diag(a, -1)
            np.triu(a, 1)
            np.tril(a)
            np.broadcast_to(a, (2, *a.shape))
        """
        self.each(lines)

    def test_indexing(self):
        lines = [
            f"a[{start}:{stop}:{step}]" for start in ["", 1, -2, 9] for stop in ["", -1, 3] for step in ["", 2, -1]
        ][::2]
        lines += """a[-1]; a[..., 0]; a[None, ..., None]; a[1:, ::-2]; a[:, -1]; a[[0, 0, -1]]; a[[0, 1], [2, 0]]
            a[:, [[0], [-1]]]; a[[0, 1], :, [2, 3]]; a[0, :, [1, 2]]; a[np.arange(len(a))[::-1]]; a[1:][1:][::2]
            a[a > 0].sum(); a[a > 0].max(); a[a < 0].mean(); (a[a > 0] * a[a > 0]).sum(); a[a > 0].size; a[a[:, 0] > 0].sum(0)
            np.take(a, [0, 0], 0); a[np.ix_([0, 1], [0, 2])]; a[a.argmax() % len(a) :].sum()""".replace(
            "\n", ";"
        ).split(";")
        self.each([line.strip() for line in lines])

    def test_making(self):
        lines = """
            np.zeros((n, 2))
            np.ones(n, int)
            np.full((2, n), x)
            np.full(n, 7, np.uint8)
            np.empty((n, 3)).shape
            np.ndarray((2, n), dtype=np.float32).shape
            np.ones_like(np.arange(n))
            np.full_like(np.zeros(n, np.float32), x)
            np.arange(2, n, 3)
            np.arange(n, 0, -2)
            np.arange(0, x, 0.3)
            np.linspace(0, x, n)
            np.linspace(-1, 1, n, endpoint=False)
            np.eye(n)
            np.eye(n, 3, 1, dtype=int)
            np.array([[1, x], [n, 4]])
            np.array([np.arange(n), np.ones(n)])
            np.asarray(x)
            np.meshgrid(np.arange(n), np.linspace(0, 1, 3))
            np.meshgrid(np.arange(n), np.arange(2), np.arange(3), indexing="ij")
            np.mgrid[0:n, 1:4]
            np.mgrid[0:1:0.25]
            np.indices((2, n))
            np.fromfunction(lambda i, j: i * j / 2, (n, 3))
        """
        self.table(lines, *[{"n": n, "x": 1.7} for n in [5, 1, 0]])

    def test_products(self):
        lines = """
            a @ b
            np.dot(a, b)
            a.T @ a
            np.vdot(a, a)
            np.inner(a, a)
            np.outer(a, b)
            np.cross(a[..., :3], a[..., -3:])
            np.tensordot(a, b, 1)
            np.tensordot(a, a, ([0], [0]))
            np.trace(a)
            np.einsum("...i,i...->...", a, a.T.T.swapaxes(0, -1))
            np.einsum("ij,jk", a, b)
            np.einsum("ij,jk,lk->li", a, b, b)
            np.einsum("bij,bjk->bik", a, b)
            np.einsum("ii->i", a[:3, :3])
            np.einsum("ii", a[:3, :3])
            np.einsum("ij->ji", a)
            np.einsum("i,j", a, b)
        """
        shapes = [
            (5, 5),
            (0, 0),
            ((3, 5), 5),
            (3, (3, 4)),
            ((3, 5), (5, 1)),
            ((3, 0), (0, 2)),
            ((2, 3, 5), (2, 5, 4)),
            ((2, 1, 3, 5), (3, 5, 2)),
        ]
        self.table(
            lines, *[pair(*each) for each in shapes], pair((3, 5), (5, 2), np.int8), pair((3, 5), (5, 2), np.float32)
        )

    def test_sparse(self):
        lines = """
            A @ x
            A.dot(x)
            y.T @ A
            A.T @ y
            (2.5 * A) @ x
            (A - A * 4) @ x
            (A + A / 2) @ x
            (-A).T @ y
            A.diagonal()
            (A.shape, A.nnz)
            A.data * A.indices
            np.diff(A.indptr) * 1.0
        """
        A = scipy.sparse.random_array((7, 5), density=0.4, rng=1, format="csr")
        cases = [
            (A, ()),
            (A, (3,)),
            (A.tocsc(), ()),
            (A.astype(np.float32), (2,)),
            (scipy.sparse.csr_array((7, 5)), ()),
        ]
        self.table(lines, *[{"A": A, "x": numbers((5, *more), A.dtype), "y": numbers((7, *more))} for A, more in cases])
