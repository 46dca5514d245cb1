"""The functions of single complex numbers. Each operand is its two halves, and so is each complex result."""

import _core
from _core import Value


def _times(a: Value, b: Value) -> Value:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def _scaled(z: Value, factor: Value) -> Value:
    return z[0] * factor, z[1] * factor


def _over(a: Value, b: Value) -> Value:
    """Smith's method, in which nothing overflows before the result does."""
    wide = abs(b[0]) >= abs(b[1])
    large, small = _core.where(wide, b[0], b[1]), _core.where(wide, b[1], b[0])
    ratio = _core.where(small == 0, small, small / large)
    divisor = large + small * ratio
    return (
        _core.where(wide, a[0] + a[1] * ratio, a[0] * ratio + a[1]) / divisor,
        _core.where(wide, a[1] - a[0] * ratio, a[1] * ratio - a[0]) / divisor,
    )


def _size(z: Value) -> Value:
    """np.hypot, in a form that is vectorised."""
    large, small = [_core.apply(which, abs(z[0]), abs(z[1])) for which in ("Maximum", "Minimum")]
    ratio = _core.where(small == large, _core.apply("Sign", small), small / large)
    return large * _core.apply("Sqrt", 1 + ratio * ratio)


def _sign(z: Value) -> Value:
    size = _size(z)
    return tuple([_core.where(size == 0, size, half / size) for half in z])


def _sqrt(z: Value) -> Value:
    large = _core.apply("Sqrt", _size(z) / 2 + abs(z[0]) / 2)
    small = _core.where(large == 0, large, abs(z[1]) / large / 2)
    return _core.where(z[0] >= 0, large, small), _core.apply("CopySign", _core.where(z[0] >= 0, small, large), z[1])


def _exp(z: Value) -> Value:
    size = _core.apply("Exp", z[0])
    return size * _core.apply("Cos", z[1]), _core.where(z[1] == 0, z[1], size * _core.apply("Sin", z[1]))


def _expm1(z: Value) -> Value:
    return _core.apply("Expm1", z[0]) * _core.apply("Cos", z[1]) - 2 * _core.apply("Sin", z[1] / 2) ** 2, _exp(z)[1]


def _log(z: Value) -> Value:
    return _core.apply("Log", _size(z)), _core.apply("Atan2", z[1], z[0])


def _power(z: Value, w: Value, exponent: Value) -> Value:
    for count in (1, 2, 3, 4):
        if _core.identical(exponent, count):
            result = z
            for _ in tuple(range(count - 1)):
                result = _times(result, z)
            return result
    real, imag = _exp(_times(w, _log(z)))
    one = (w[0] == 0) & (w[1] == 0)
    zero = (z[0] == 0) & (z[1] == 0) & (w[0] > 0)
    return _core.where(one, 1, _core.where(zero, 0, real)), _core.where(one | zero, 0, imag)


def _hyperbolic(first: Value, second: Value) -> Value:
    return lambda z: (
        _core.apply(first, z[0]) * _core.apply("Cos", z[1]),
        _core.apply(second, z[0]) * _core.apply("Sin", z[1]),
    )


def _tanh(z: Value) -> Value:
    """Kahan's formula. Past the clip, the real part is 1."""
    sinh = _core.apply("Sinh", _core.apply("Minimum", _core.apply("Maximum", z[0], -20), 20))
    tan = _core.apply("Tan", z[1])
    secant = 1 + tan * tan
    divisor = 1 + secant * sinh * sinh
    return secant * _core.apply("Sqrt", 1 + sinh * sinh) * sinh / divisor, tan / divisor


def _turned(function: Value) -> Value:
    """-i f(i z)"""

    def turned(z: Value) -> Value:
        real, imag = function((-z[1], z[0]))
        return imag, -real

    return turned


FUNCTIONS = {
    "Add": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "Subtract": lambda a, b: (a[0] - b[0], a[1] - b[1]),
    "Multiply": _times,
    "Divide": _over,
    "Power": _power,
    "Equal": lambda a, b: (a[0] == b[0]) & (a[1] == b[1]),
    "NotEqual": lambda a, b: (a[0] != b[0]) | (a[1] != b[1]),
    "Negate": lambda z: (-z[0], -z[1]),
    "Square": lambda z: _times(z, z),
    "Abs": _size,
    "Sign": _sign,
    "Round": lambda z: (_core.apply("Round", z[0]), _core.apply("Round", z[1])),
    "IsFinite": lambda z: _core.apply("IsFinite", z[0]) & _core.apply("IsFinite", z[1]),
    "Sqrt": _sqrt,
    "Exp": _exp,
    "Exp2": lambda z: _exp(_scaled(z, 0.6931471805599453)),
    "Expm1": _expm1,
    "Log": _log,
    "Log1p": lambda z: _log((z[0] + 1, z[1])),
    "Log2": lambda z: _scaled(_log(z), 1.4426950408889634),
    "Log10": lambda z: _scaled(_log(z), 0.4342944819032518),
    "Sinh": _hyperbolic("Sinh", "Cosh"),
    "Cosh": _hyperbolic("Cosh", "Sinh"),
    "Tanh": _tanh,
    "Sin": _turned(_hyperbolic("Sinh", "Cosh")),
    "Cos": lambda z: _hyperbolic("Cosh", "Sinh")((-z[1], z[0])),
    "Tan": _turned(_tanh),
}
