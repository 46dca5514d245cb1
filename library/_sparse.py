"""SciPy's sparse arrays.

One is made of its shape, its terms and its parts. A term is a factor, an argument, and whether that is transposed and
conjugated. The parts are those of a matrix that is an argument or its transpose, and else None.
"""

import _core
import _making
import _objects
import _shaping
from _core import Value


def of_argument(matrix: Value) -> Value:
    parts = tuple([_core.matrix_part(matrix, part) for part in (0, 1, 2)])
    return _core.make("sparse", (_core.shape(matrix), ((1, matrix, False, False),), parts))


def without_parts(a: Value) -> Value:
    return _core.make("sparse", (*_core.parts(a)[:2], None))


def _scaled(a: Value, factor: Value) -> Value:
    shape, terms, _ = _core.parts(a)
    for _, matrix, _, _ in terms:
        _core.matrix_is_copied(matrix)
    return _core.make("sparse", (shape, tuple([(factor * own, *rest) for own, *rest in terms]), None))


def _total(a: Value, of_term: Value) -> Value:
    total = None
    for factor, matrix, transposed, conjugated in _core.parts(a)[1]:
        term = of_term(matrix, transposed, lambda x: x.conj() if conjugated else x)
        term = term if _core.identical(factor, 1) else factor * term
        total = term if total is None else total + term
    return total


def _times(a: Value, dense: Value) -> Value:
    dense = _shaping.dense(dense)
    dense = _making.asarray(dense, _core.result_type(a.dtype, dense))
    if dense.ndim > 0 and not _core.is_known(len(dense)):
        whole = _making.empty((a.shape[1], *dense.shape[1:]), dense.dtype)
        whole[...] = dense
        dense = whole
    return _total(a, lambda matrix, transposed, conj: conj(_core.matrix_product(matrix, transposed, conj(dense))))


def _conjugate(a: Value) -> Value:
    if not _core.has_complex(a.dtype):
        return _scaled(a, 1)
    shape, terms, _ = _core.parts(_scaled(a, 1))
    return _core.make(
        "sparse",
        (
            shape,
            tuple([(factor.conjugate(), matrix, turned, not conj) for factor, matrix, turned, conj in terms]),
            None,
        ),
    )


def binary(sign: Value, a: Value, b: Value) -> Value:
    left, right = _core.kind(a) == "sparse", _core.kind(b) == "sparse"
    if sign == "@" and left != right:
        return _times(a, b) if left else _times(b.T, _shaping.dense(a).T).T
    if sign == "*" and _objects.is_number(b if left else a):
        return _scaled(a, b) if left else _scaled(b, a)
    if sign == "/" and _objects.is_number(b):
        return _scaled(a, _making.float64(1) * (1 / b))
    if sign in ("+", "-") and left and right:
        if a.shape != b.shape:
            raise ValueError("shape mismatch: the two sparse matrices differ in shape")
        terms = _core.parts(_scaled(a, 1))[1] + _core.parts(_scaled(b, 1 if sign == "+" else -1))[1]
        return _core.make("sparse", (a.shape, terms, None))
    raise TypeError(
        "a sparse matrix can be scaled, added to another, and multiplied with a dense array by @; for a product of two, write A @ (B @ x)"
    )


def attribute(a: Value, name: Value) -> Value:
    shape, terms, parts = _core.parts(a)
    if name == "shape":
        return shape
    if name == "ndim":
        return 2
    if name == "T":
        return _core.make(
            "sparse",
            (shape[::-1], tuple([(factor, matrix, not turned, conj) for factor, matrix, turned, conj in terms]), parts),
        )
    if name == "dtype":
        return _core.result_type(*[part for term in terms for part in term[:2]])
    if name in ("data", "indptr", "indices", "nnz"):
        if parts is None:
            raise TypeError("only a CSR or CSC argument has its ", name, " in a program, and nothing computed from one")
        return len(parts[0]) if name == "nnz" else parts[("data", "indptr", "indices").index(name)]
    methods = {
        "dot": lambda dense: a @ dense,
        "transpose": lambda: a.T,
        "diagonal": lambda: _total(a, lambda matrix, _, conj: conj(_core.matrix_diagonal(matrix))),
        "conj": lambda: _conjugate(a),
        "conjugate": lambda: _conjugate(a),
    }
    if name not in methods:
        raise TypeError('in a program, a sparse matrix has no "', name, '"; compute that outside, and pass it in')
    return methods[name]
