"""Complex numbers. Each value is a pair of real ones, its halves.

Where a function of _core meets one, the compiler calls its namesake here.
"""

import _complex_math
import _core
import _making
import _objects
import _shaping
import _sparse_rows
from _core import Value

_OPERATORS = {
    "+": "Add",
    "-": "Subtract",
    "*": "Multiply",
    "/": "Divide",
    "**": "Power",
    "==": "Equal",
    "!=": "NotEqual",
}
_PYTHONS = ("bool", "int", "float", "complex")


def pair(real: Value, imag: Value) -> Value:
    return _core.make("complex", (real, imag))


def halves(z: Value) -> Value:
    """The second of a real one is a plain 0."""
    if not _core.has_complex(z):
        return z, 0.0
    return _core.parts(z if _core.kind(z) not in ("tuple", "list") else array(z, None))


def real_type(dtype: Value) -> Value:
    name = _core.name_of(dtype)
    return _making.float64 if name == "complex128" else _making.float32 if name == "complex64" else dtype


def complex_type(dtype: Value) -> Value:
    return _making.complex64 if _core.name_of(dtype) in ("float32", "complex64") else _making.complex128


def _each(function: Value, z: Value, *rest: Value) -> Value:
    real, imag = _core.parts(z)
    return pair(function(real, *rest), function(imag, *rest))


def made(real: Value, imag: Value) -> Value:
    """Of new halves, one of which may be smaller than the other."""
    if _objects.is_number(real) and _objects.is_number(imag):
        return pair(real, imag)
    return pair(_core.where(True, real, imag), _core.where(True, imag, real))


def _in_type(z: Value, dtype: Value) -> Value:
    return [
        half if _core.kind(half) not in _PYTHONS and half.dtype is dtype else _core.cast(half, dtype)
        for half in halves(z if _core.kind(z) not in ("tuple", "list") else _core.array(z, None))
    ]


def _lost(z: Value) -> Value:
    raise TypeError(z, " would lose its imaginary part; take its .real, or use a complex type")


def operator(sign: Value, a: Value, b: Value) -> Value:
    if sign not in _OPERATORS:
        raise TypeError('"', sign, '" cannot be applied to ', a, " and ", b)
    return operate(_OPERATORS[sign], a, b)


def conjugate(z: Value) -> Value:
    real, imag = _core.parts(z)
    return pair(+real, -imag)


def store(z: Value, index: Value, value: Value) -> Value:
    for half, given in zip(_core.parts(z), halves(value)):
        half[index] = given


def shape(z: Value) -> Value:
    return _core.shape(halves(z)[0])


def bounds(z: Value) -> Value:
    return _core.bounds(halves(z)[0])


def result_type(*operands: Value) -> Value:
    return complex_type(
        _core.result_type(0.0, *[real_type(x) if _core.kind(x) == "type" else halves(x)[0] for x in operands])
    )


def apply(function: Value, *operands: Value) -> Value:
    if function not in _complex_math.FUNCTIONS:
        raise TypeError("in a program, this function takes no complex numbers; use abs(), .real or .imag")
    dtype = real_type(result_type(*operands))
    result = _complex_math.FUNCTIONS[function](
        *[_in_type(x, dtype) for x in operands], *(operands[1:] if function == "Power" else ())
    )
    return made(*result) if _core.kind(result) == "tuple" else result


def operate(function: Value, *operands: Value) -> Value:
    result = apply(function, *operands)
    if [x for x in operands if _core.kind(x) not in _PYTHONS]:
        return result
    if function == "Divide":
        _core.require(operands[1] != 0, "division by zero")
    if _core.has_complex(result):
        return _each(float, result)
    return float(result) if function == "Abs" else bool(result)


def is_nan(z: Value) -> Value:
    return _core.is_nan(halves(z)[0]) | _core.is_nan(halves(z)[1])


def where(condition: Value, then: Value, otherwise: Value) -> Value:
    condition = condition != 0 if _core.has_complex(condition) else condition
    if not _core.has_complex(then, otherwise):
        return _core.where(condition, then, otherwise)
    dtype = real_type(result_type(then, otherwise))
    return made(*[_core.where(condition, a, b) for a, b in zip(_in_type(then, dtype), _in_type(otherwise, dtype))])


def cast(z: Value, dtype: Value) -> Value:
    if not _core.has_complex(dtype):
        return z != 0 if dtype is _making.bool_ else _lost(z)
    return made(*[_core.cast(half, real_type(dtype)) for half in halves(z)])


def as_python(z: Value, dtype: Value) -> Value:
    return _lost(z)


def _nested_half(items: Value, which: Value) -> Value:
    if _core.kind(items) in ("tuple", "list"):
        return [_nested_half(item, which) for item in items]
    if _core.has_complex(items) or which == 0:
        return halves(items)[which]
    return _making.zeros_like(items) if _core.kind(items) == "array" else 0.0


def array(z: Value, dtype: Value) -> Value:
    if _core.kind(z) in ("array", "selection"):
        return _each(_core.array, z, None) if _core.has_complex(z) else _core.array(z, None)
    if dtype is not None and not _core.has_complex(dtype):
        return _lost(z)
    real = _core.array(_nested_half(z, 0), None if dtype is None else real_type(dtype))
    return pair(real, _core.array(_nested_half(z, 1), real.dtype))


def full(shape: Value, dtype: Value, value: Value) -> Value:
    if not _core.has_complex(dtype):
        return _lost(value)
    return pair(
        *[_core.full(shape, real_type(dtype), half) for half in ((None, None) if value is None else halves(value))]
    )


def rearranged(z: Value, along: Value, rank: Value) -> Value:
    return _each(_core.rearranged, z, along, rank)


def broadcast(z: Value, shape: Value) -> Value:
    return _each(_core.broadcast, z, shape)


def reshaped(z: Value, shape: Value, as_ravel: Value) -> Value:
    return _each(_core.reshaped, z, shape, as_ravel)


def rolled(z: Value, shift: Value, axis: Value) -> Value:
    return _each(_core.rolled, z, shift, axis)


def laid_out(z: Value, in_c_order: Value) -> Value:
    return _each(_core.laid_out, z, in_c_order)


def running_sums(z: Value) -> Value:
    return _each(_core.running_sums, z)


def store_result(out: Value, result: Value) -> Value:
    if not _core.has_complex(out):
        return _lost(result)
    for half, given in zip(_core.parts(out), halves(result)):
        _core.store_result(half, given)
    return out


def add_at(z: Value, index: Value, values: Value) -> Value:
    if not _core.has_complex(z):
        return _lost(values)
    for half, given in zip(_core.parts(z), halves(values)):
        _core.add_at(half, index, given)


def reduce(reducer: Value, z: Value, axes: Value) -> Value:
    if reducer == "sum":
        return _each(lambda half: _core.reduce(reducer, half, axes), z)
    if reducer == "norm":
        return _core.apply("Hypot", *[_core.reduce(reducer, half, axes) for half in halves(z)])
    if reducer != "prod":
        raise TypeError("in a program, complex numbers have no order; use abs(), .real or .imag")
    for axis in sorted(axes)[::-1]:
        rows = _shaping.moveaxis(z, axis, 0)
        z = _making.ones(rows.shape[1:], rows.dtype)
        for row in rows:
            z *= row
    return _making.array(z)[()]


def _bilinear(product: Value, a: Value, b: Value) -> Value:
    (real, imag), (other_real, other_imag) = halves(a), halves(b)
    if not _core.has_complex(a):
        return pair(product(a, other_real), product(a, other_imag))
    if not _core.has_complex(b):
        return pair(product(real, b), product(imag, b))
    return pair(
        product(real, other_real) - product(imag, other_imag), product(real, other_imag) + product(imag, other_real)
    )


def contract(a: Value, a_labels: Value, b: Value, b_labels: Value, rank: Value) -> Value:
    return _bilinear(lambda x, y: _core.contract(x, a_labels, y, b_labels, rank), a, b)


def matrix_part(matrix: Value, part: Value) -> Value:
    return _core.matrix_part(halves(matrix)[0], part)


def matrix_is_copied(matrix: Value) -> Value:
    return _core.matrix_is_copied(halves(matrix)[0])


def matrix_product(matrix: Value, transposed: Value, dense: Value) -> Value:
    if _core.has_complex(matrix):
        return _sparse_rows.product(matrix, transposed, dense)
    return _each(lambda half: _core.matrix_product(matrix, transposed, half), dense)


def matrix_diagonal(matrix: Value) -> Value:
    return _sparse_rows.diagonal(matrix)
