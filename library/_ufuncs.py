"""NumPy's functions of single elements."""

import _complex
import _core
import _making
import _objects
import _reductions
from _core import Value


def _operands(given: Value, dtype: Value) -> Value:
    operands = [_making.asarray(x) if _core.kind(x) == "range" else x for x in given]
    return operands if dtype is None else [_core.cast(x, _making.dtype(dtype)) for x in operands]


def deliver(result: Value, out: Value, where: Value = True) -> Value:
    if out is None:
        return result
    out = out[0] if _core.kind(out) == "tuple" else out
    return _core.store_result(out, result if where is True else _core.where(where, result, out))


def _function(given: Value) -> Value:
    return given if _core.kind(given) == "function" else lambda *operands: _core.apply(given, *operands)


def unary(function: Value) -> Value:
    """A ufunc, from a function or from the name of one in kernels/."""
    return lambda x, out=None, *, where=True, dtype=None: deliver(
        _function(function)(*_operands((x,), dtype)), out, where
    )


def _binary(function: Value, *methods: Value) -> Value:
    def call(x1: Value, x2: Value, out: Value = None, *, where: Value = True, dtype: Value = None) -> Value:
        return deliver(_function(function)(*_operands((x1, x2), dtype)), out, where)

    def outer(a: Value, b: Value, out: Value = None) -> Value:
        b = _making.asarray(b)
        return call(_making.asarray(a)[(...,) + (None,) * b.ndim], b, out)

    return _core.make("record", (("__call__", call), ("outer", outer), *methods))


def _reducing(reduction: Value) -> Value:
    return "reduce", lambda array, axis=0, **keywords: reduction()(array, axis, **keywords)


def _truth(x: Value) -> Value:
    return _core.cast(x, _making.bool_)


def _real(x: Value) -> Value:
    """In the type that NumPy computes its functions of floats in."""
    if _core.has_complex(x):
        raise TypeError("this function takes no complex numbers")
    return _core.cast(x, _core.result_type(_core.apply("Sqrt", x)))


def _is_infinite(x: Value) -> Value:
    if _core.has_complex(x):
        return _is_infinite(_complex.halves(x)[0]) | _is_infinite(_complex.halves(x)[1])
    return ~(_core.apply("IsFinite", x) | _core.is_nan(x))


def _fmod(a: Value, b: Value) -> Value:
    if _objects.is_float(_core.result_type(a, b)):
        return _core.apply("Remainder", a, b)
    rest = _core.apply("Modulo", a, b)
    return _core.where((rest != 0) & (_core.apply("Less", a, 0) != _core.apply("Less", b, 0)), rest - b, rest)


def _ignoring_nan(function: Value) -> Value:
    return lambda a, b: _core.where(_core.is_nan(a), b, _core.where(_core.is_nan(b), a, _core.apply(function, a, b)))


def _log_of_sum(power: Value, unit: Value) -> Value:
    def function(a: Value, b: Value) -> Value:
        most = _real(_core.apply("Maximum", a, b))
        gap = _core.where(_core.apply("Equal", a, b), 0, _core.apply("Minimum", a, b) - most)
        return most + _core.apply("Log1p", _core.apply(power, gap)) * unit

    return function


def _gcd(a: Value, b: Value) -> Value:
    common = _core.apply("BitOr", a, b)
    a, b = [_making.array(_core.apply("Abs", _core.where(True, x, common)), order="C", ndmin=1).ravel() for x in (a, b)]
    for k in _core.make("prange", (0, len(a), 1)):
        x, y = a[k], b[k]
        while y != 0:
            x, y = y, x % y
        a[k] = x
    return a.reshape(common.shape)[()]


def _lcm(a: Value, b: Value) -> Value:
    return _core.apply("Abs", _core.apply("FloorDivide", a, _core.apply("Maximum", _gcd(a, b), 1)) * b)


negative = unary("Negate")
absolute = unary("Abs")
sign = unary("Sign")
invert = unary("BitNot")
square = unary("Square")
sqrt = unary("Sqrt")
cbrt = unary("Cbrt")
exp = unary("Exp")
exp2 = unary("Exp2")
expm1 = unary("Expm1")
log = unary("Log")
log2 = unary("Log2")
log10 = unary("Log10")
log1p = unary("Log1p")
sin = unary("Sin")
cos = unary("Cos")
tan = unary("Tan")
arcsin = unary("Asin")
arccos = unary("Acos")
arctan = unary("Atan")
sinh = unary("Sinh")
cosh = unary("Cosh")
tanh = unary("Tanh")
arcsinh = unary("Asinh")
arccosh = unary("Acosh")
arctanh = unary("Atanh")
floor = unary("Floor")
ceil = unary("Ceil")
trunc = unary("Trunc")
rint = unary("Round")
isfinite = unary("IsFinite")
positive = unary(lambda x: _core.apply("Multiply", x, 1))
conjugate = unary(
    lambda x: _complex.conjugate(_core.cast(x, _core.result_type(x))) if _core.has_complex(x) else positive(x)
)
fabs = unary(lambda x: _core.apply("Abs", _real(x)))
reciprocal = unary(lambda x: _core.cast(_core.apply("Divide", 1, x), _core.result_type(x)))
isnan = unary(_core.is_nan)
isinf = unary(_is_infinite)
signbit = unary(lambda x: _core.apply("CopySign", 1.0, _core.cast(x, _making.float64)) < 0)
logical_not = unary(lambda x: ~_truth(x))
deg2rad = unary(lambda x: _real(x) * (_making.pi / 180))
rad2deg = unary(lambda x: _real(x) * (180 / _making.pi))

add = _binary(
    "Add",
    _reducing(lambda: _reductions.sum),
    ("at", _core.add_at),
    ("accumulate", lambda array, axis=0: _reductions.cumsum(array, axis)),
)
multiply = _binary("Multiply", _reducing(lambda: _reductions.prod))
minimum = _binary("Minimum", _reducing(lambda: _reductions.min))
maximum = _binary("Maximum", _reducing(lambda: _reductions.max))
subtract = _binary("Subtract", ("at", lambda a, indices, b: _core.add_at(a, indices, -_core.cast(b, a.dtype))))
divide = _binary("Divide")
floor_divide = _binary("FloorDivide")
remainder = _binary("Modulo")
power = _binary("Power")
arctan2 = _binary("Atan2")
hypot = _binary("Hypot")
copysign = _binary("CopySign")
nextafter = _binary("NextAfter")
bitwise_and = _binary("BitAnd")
bitwise_or = _binary("BitOr")
bitwise_xor = _binary("BitXor")
left_shift = _binary("ShiftLeft")
right_shift = _binary("ShiftRight")
less = _binary("Less")
less_equal = _binary("LessEqual")
greater = _binary("Greater")
greater_equal = _binary("GreaterEqual")
equal = _binary("Equal")
not_equal = _binary("NotEqual")
logical_and = _binary(lambda a, b: _truth(a) & _truth(b), _reducing(lambda: _reductions.all))
logical_or = _binary(lambda a, b: _truth(a) | _truth(b), _reducing(lambda: _reductions.any))
logical_xor = _binary(lambda a, b: _truth(a) ^ _truth(b))
float_power = _binary(lambda a, b: _core.cast(a, _making.float64) ** _core.cast(b, _making.float64))
fmod = _binary(_fmod)
fmin = _binary(_ignoring_nan("Minimum"))
fmax = _binary(_ignoring_nan("Maximum"))
logaddexp = _binary(_log_of_sum("Exp", 1))
logaddexp2 = _binary(_log_of_sum("Exp2", 1.4426950408889634))
heaviside = _binary(
    lambda x, at_zero: _core.where(
        _core.apply("Equal", x, 0),
        at_zero,
        _core.apply("Maximum", _core.apply("Sign", _real(_core.where(True, x, at_zero))), 0),
    )
)
gcd = _binary(_gcd)
lcm = _binary(_lcm)


def divmod(x1: Value, x2: Value) -> Value:
    return floor_divide(x1, x2), remainder(x1, x2)


def where(condition: Value, x: Value = None, y: Value = None) -> Value:
    if x is None or y is None:
        raise TypeError(
            "only a replay knows how many elements np.where(mask) gives; write np.where(mask, a, b), or x[mask] = ..."
        )
    return _core.where(*_operands((condition, x, y), None))


def clip(
    a: Value, a_min: Value = None, a_max: Value = None, out: Value = None, *, min: Value = None, max: Value = None
) -> Value:
    a = _core.cast(a, _core.result_type(a))
    for function, bound in (("Maximum", a_min), ("Maximum", min), ("Minimum", a_max), ("Minimum", max)):
        if bound is not None:
            a = _core.apply(function, a, bound)
    return deliver(a, out)


def round(a: Value, decimals: Value = 0, out: Value = None) -> Value:
    decimals = _core.constant(decimals, "the number of decimals")
    if not _objects.is_float(a) and decimals >= 0:
        return deliver(_core.cast(a, _core.result_type(a)), out)
    if decimals >= 0:
        return deliver(rint(multiply(a, 10.0**decimals)) / 10.0**decimals, out)
    return deliver(_core.cast(rint(divide(a, 10.0**-decimals)) * 10.0**-decimals, _core.result_type(a)), out)


def angle(z: Value, deg: Value = False) -> Value:
    real, imag = _complex.halves(z)
    return arctan2(imag, real) * (180 / _making.pi if deg else 1)


def sinc(x: Value) -> Value:
    turn = multiply(x, _making.pi)
    return _core.where(turn == 0, 1, sin(turn) / turn)


def nan_to_num(x: Value, *, nan: Value = 0.0, posinf: Value = None, neginf: Value = None) -> Value:
    if not _objects.is_float(x):
        return _core.cast(x, _core.result_type(x))
    if _core.has_complex(x):
        return _complex.pair(*[nan_to_num(half, nan=nan, posinf=posinf, neginf=neginf) for half in _complex.halves(x)])
    most = _making.finfo(_core.result_type(x)).max
    ends = _core.where(signbit(x), -most if neginf is None else neginf, most if posinf is None else posinf)
    return _core.cast(_core.where(isnan(x), nan, _core.where(isinf(x), ends, x)), _core.result_type(x))


def isclose(a: Value, b: Value, rtol: Value = 1e-05, atol: Value = 1e-08) -> Value:
    b = b if _objects.is_number(b) or _objects.is_float(b) else _core.cast(b, _making.float64)
    return (absolute(subtract(a, multiply(b, 1.0))) <= atol + rtol * absolute(b)) & isfinite(b) | equal(a, b)
