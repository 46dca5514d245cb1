"""What `import numpy` gives."""

# ruff: noqa: F401, I001

import _core
import _objects
import _shaping
from _core import Value

# fmt: off
from _joining import (
    append, column_stack, concatenate, hstack, pad, repeat, split, stack, tile, vstack,
)
from _making import (
    arange, array, asarray, ascontiguousarray, astype, bool_, copy, copyto, dtype, e, empty, empty_like, eye, finfo,
    complex64, complex128, float32, float64, fromfunction, full, full_like, identity, iinfo, indices, inf, int16, int32, int64, int8, ix_,
    linspace, logspace, meshgrid, mgrid, nan, ndarray, ogrid, ones, ones_like, pi, tri, uint16, uint32, uint64,
    uint8, zeros, zeros_like,
)
from _products import (
    cross, dot, einsum, inner, matmul, outer, tensordot, trace, vdot,
)
from _reductions import (
    all, allclose, any, argmax, argmin, array_equal, count_nonzero, cumprod, cumsum, diff, max, mean, min, prod,
    ptp, std, sum, unravel_index, var,
)
from _shaping import (
    atleast_1d, atleast_2d, broadcast_arrays, broadcast_to, diag, diagonal, expand_dims, fill_diagonal, flip,
    fliplr, flipud, moveaxis, ravel, reshape, roll, squeeze, swapaxes, take, take_along_axis, transpose, tril, triu,
)
from _sorting import (
    argsort, bincount, searchsorted, sort,
)
from _ufuncs import (
    absolute, add, angle, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, bitwise_and, bitwise_or, bitwise_xor,
    cbrt, ceil, clip, conjugate, copysign, cos, cosh, deg2rad, divide, divmod, equal, exp, exp2, expm1, fabs,
    float_power, floor, floor_divide, fmax, fmin, fmod, gcd, greater, greater_equal, heaviside, hypot, invert,
    isclose, isfinite, isinf, isnan, lcm, left_shift, less, less_equal, log, log10, log1p, log2, logaddexp,
    logaddexp2, logical_and, logical_not, logical_or, logical_xor, maximum, minimum, multiply, nan_to_num, negative,
    nextafter, not_equal, positive, power, rad2deg, reciprocal, remainder, right_shift, rint, round, sign, signbit,
    sin, sinc, sinh, sqrt, square, subtract, tan, tanh, trunc, where,
)
# fmt: on

newaxis = None
euler_gamma = 0.5772156649015329
abs = absolute
acos = arccos
asin = arcsin
atan = arctan
atan2 = arctan2
acosh = arccosh
asinh = arcsinh
atanh = arctanh
amax = max
amin = min
around = round
asanyarray = asarray
bitwise_not = invert
bitwise_invert = invert
bitwise_left_shift = left_shift
bitwise_right_shift = right_shift
bool = bool_
concat = concatenate
conj = conjugate
degrees = rad2deg
radians = deg2rad
cdouble = complex128
csingle = complex64
double = float64
single = float32
int_ = int64
intp = int64
intc = int32
fix = trunc
mod = remainder
pow = power
true_divide = divide
permute_dims = transpose

result_type = _core.result_type
s_ = _core.make("record", (("__getitem__", lambda index: index),))


def shape(a: Value) -> Value:
    return a.shape if _core.kind(a) == "sparse" else _core.shape(a)


def ndim(a: Value) -> Value:
    return len(shape(a))


def size(a: Value, axis: Value = None) -> Value:
    return _shaping.product(shape(a)) if axis is None else shape(a)[axis]


def isscalar(element: Value) -> Value:
    return element is not None and (_objects.is_number(element) or _core.kind(element) == "text")


def real(val: Value) -> Value:
    return (val if _objects.is_number(val) else asarray(val)).real


def imag(val: Value) -> Value:
    return (val if _objects.is_number(val) else asarray(val)).imag


def iscomplexobj(x: Value) -> Value:
    return _core.has_complex(x.dtype if _core.kind(x) == "sparse" else x)


def isrealobj(x: Value) -> Value:
    return not iscomplexobj(x)


def errstate(**settings: Value) -> Value:
    if "raise" in settings.values():
        raise TypeError("a program cannot raise on a float's overflow; test with np.isfinite")
    return _objects.record()


def nonzero(*arguments: Value, **keywords: Value) -> Value:
    raise TypeError(
        "only a replay knows the size of this result, and a replay allocates nothing; keep a mask of the whole array instead"
    )


flatnonzero = argwhere = unique = compress = extract = nonzero
