"""What `import math` gives."""

import _core
import _making
import _objects
import _ufuncs
from _core import Value

pi = _making.pi
tau = 2 * pi
e = _making.e
inf = _making.inf
nan = _making.nan


def _total(name: Value) -> Value:
    return lambda *operands: float(_core.apply(name, *[float(x) for x in operands]))


def _partial(name: Value) -> Value:
    def function(*operands: Value) -> Value:
        result = _total(name)(*operands)
        sound = _core.apply("IsFinite", result)
        for x in operands:
            sound = sound | ~_core.apply("IsFinite", float(x))
        _core.require(sound, "math domain error, or math range error; NumPy's function gives NaN or an infinity there")
        return result

    return function


def _rounding(name: Value) -> Value:
    return lambda x: int(_core.apply(name, float(x))) if _objects.is_float(x) else int(x)


sqrt = _partial("Sqrt")
exp = _partial("Exp")
exp2 = _partial("Exp2")
expm1 = _partial("Expm1")
log2 = _partial("Log2")
log10 = _partial("Log10")
log1p = _partial("Log1p")
asin = _partial("Asin")
acos = _partial("Acos")
sinh = _partial("Sinh")
cosh = _partial("Cosh")
acosh = _partial("Acosh")
atanh = _partial("Atanh")
gamma = _partial("Gamma")
lgamma = _partial("LogGamma")
pow = _partial("Power")
fmod = _partial("Remainder")
sin = _total("Sin")
cos = _total("Cos")
tan = _total("Tan")
atan = _total("Atan")
tanh = _total("Tanh")
asinh = _total("Asinh")
erf = _total("Erf")
erfc = _total("Erfc")
cbrt = _total("Cbrt")
fabs = _total("Abs")
atan2 = _total("Atan2")
copysign = _total("CopySign")
nextafter = _total("NextAfter")
floor = _rounding("Floor")
ceil = _rounding("Ceil")
trunc = _rounding("Trunc")


def log(x: Value, base: Value = None) -> Value:
    return _partial("Log")(x) if base is None else log(x) / log(base)


def hypot(*coordinates: Value) -> Value:
    length = 0.0
    for x in coordinates:
        length = _total("Hypot")(length, x)
    return length


def degrees(x: Value) -> Value:
    return float(x) * (180 / pi)


def radians(x: Value) -> Value:
    return float(x) * (pi / 180)


def isnan(x: Value) -> Value:
    return bool(_core.is_nan(float(x)))


def isfinite(x: Value) -> Value:
    return bool(_core.apply("IsFinite", float(x)))


def isinf(x: Value) -> Value:
    return bool(_ufuncs.isinf(float(x)))


def isclose(a: Value, b: Value, *, rel_tol: Value = 1e-09, abs_tol: Value = 0.0) -> Value:
    return bool(a == b or (isfinite(a) and isfinite(b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)))


def prod(items: Value, *, start: Value = 1) -> Value:
    for item in items:
        start = start * item
    return start


def gcd(a: Value, b: Value) -> Value:
    a, b = abs(int(a)), abs(int(b))
    while b != 0:
        a, b = b, a % b
    return a


def isqrt(n: Value) -> Value:
    root = int(sqrt(n))
    return root - (root * root > n)


def factorial(n: Value) -> Value:
    _core.require((n >= 0) & (n <= 20), "a factorial must be of 0 to 20, to fit 64 bits")
    return prod(tuple(range(2, n + 1)) if _core.is_known(n) else range(2, n + 1))
