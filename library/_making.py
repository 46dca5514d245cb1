"""NumPy's types, and its functions that make arrays."""

import _complex
import _core
import _objects
import _shaping
from _core import Value

float64: Value = _core.type_named("float64")
float32 = _core.type_named("float32")
complex128 = _core.type_named("complex128")
complex64 = _core.type_named("complex64")
int64 = _core.type_named("int64")
int32 = _core.type_named("int32")
int16 = _core.type_named("int16")
int8 = _core.type_named("int8")
uint64 = _core.type_named("uint64")
uint32 = _core.type_named("uint32")
uint16 = _core.type_named("uint16")
uint8 = _core.type_named("uint8")
bool_ = _core.type_named("bool")

pi = 3.141592653589793
e = 2.718281828459045
inf = 1e999
nan = _core.as_python(_core.apply("Multiply", inf, 0.0), float64)

_SPELLINGS = {
    "float": "float64",
    "double": "float64",
    "complex": "complex128",
    "c16": "complex128",
    "c8": "complex64",
    "int": "int64",
    "f8": "float64",
    "d": "float64",
    "f4": "float32",
    "f": "float32",
    "i8": "int64",
    "i4": "int32",
    "u1": "uint8",
}


def known_type(given: Value) -> Value:
    if given is None or _core.kind(given) not in ("type", "text"):
        return None
    return _core.type_named(_core.name_of(given) if _core.kind(given) == "type" else _SPELLINGS.get(given, given))


def _type(given: Value, default: Value = float64) -> Value:
    if given is None:
        return default
    known = known_type(given)
    if known is None:
        raise TypeError("programs have only bool, the integers, float32, float64, complex64 and complex128 as types")
    return known


def dtype(given: Value) -> Value:
    return _type(given)


def bits_of(dtype: Value) -> Value:
    if _core.has_complex(dtype):
        return 2 * bits_of(_complex.real_type(dtype))
    return {"4": 64, "2": 32, "6": 16}.get(_core.name_of(dtype)[-1], 8)


def finfo(dtype: Value) -> Value:
    dtype = _complex.real_type(_type(dtype))
    if not _objects.is_float(dtype):
        raise TypeError("np.finfo needs a float type; use np.iinfo")
    digits, exponent, places = (52, 1023, 15) if dtype is float64 else (23, 127, 6)
    most, tiny = dtype((2 - 2.0**-digits) * 2.0**exponent), dtype(2.0 ** (1 - exponent))
    return _objects.record(
        eps=dtype(2.0**-digits),
        epsneg=dtype(2.0 ** (-digits - 1)),
        max=most,
        min=-most,
        tiny=tiny,
        smallest_normal=tiny,
        resolution=dtype(10.0**-places),
        precision=places,
        bits=bits_of(dtype),
    )


def iinfo(dtype: Value) -> Value:
    bits = bits_of(_type(dtype))
    signed = _core.name_of(_type(dtype))[0] == "i"
    return _objects.record(min=-signed * 2 ** (bits - 1), max=2 ** (bits - signed) - 1, bits=bits)


def as_shape(shape: Value) -> Value:
    return tuple(shape) if _core.kind(shape) in ("tuple", "list", "generator") else (shape,)


def _ordered(array: Value, order: Value) -> Value:
    return array if order in ("K", "A", None) else _core.laid_out(array, order == "C" or array.ndim < 2)


def full(shape: Value, fill_value: Value, dtype: Value = None, order: Value = "C") -> Value:
    dtype = _core.result_type(fill_value) if dtype is None else _type(dtype)
    return _ordered(_core.full(as_shape(shape), dtype, fill_value), order)


def empty(shape: Value, dtype: Value = None, order: Value = "C") -> Value:
    return full(shape, None, _type(dtype), order)


def ndarray(shape: Value, dtype: Value = None) -> Value:
    return empty(shape, dtype)


def zeros(shape: Value, dtype: Value = None, order: Value = "C") -> Value:
    return full(shape, 0, _type(dtype), order)


def ones(shape: Value, dtype: Value = None, order: Value = "C") -> Value:
    return full(shape, 1, _type(dtype), order)


def full_like(a: Value, fill_value: Value, dtype: Value = None, order: Value = "K", *, shape: Value = None) -> Value:
    a = _core.array(asarray(a), None)
    return full(_core.shape(a) if shape is None else shape, fill_value, _type(dtype, _core.result_type(a)), order)


def empty_like(prototype: Value, dtype: Value = None, order: Value = "K", *, shape: Value = None) -> Value:
    return full_like(prototype, None, dtype, order, shape=shape)


def zeros_like(a: Value, dtype: Value = None, order: Value = "K", *, shape: Value = None) -> Value:
    return full_like(a, 0, dtype, order, shape=shape)


def ones_like(a: Value, dtype: Value = None, order: Value = "K", *, shape: Value = None) -> Value:
    return full_like(a, 1, dtype, order, shape=shape)


def asarray(a: Value, dtype: Value = None) -> Value:
    kind = _core.kind(a)
    if kind == "range":
        start, stop, step = _core.parts(a)
        return arange(start, stop, step, dtype)
    if kind != "array" and kind != "selection":
        return _core.array(a, _type(dtype, None))
    if dtype is None or _type(dtype) is _core.result_type(a):
        return a
    return array(a, dtype)


def array(object: Value, dtype: Value = None, *, copy: Value = True, order: Value = "K", ndmin: Value = 0) -> Value:
    if _core.kind(object) in ("array", "selection") and copy:
        made = _core.cast(object, _type(dtype, _core.result_type(object)))
        made = _ordered(made if _core.kind(made) != "scalar" else _core.array(made, None), order)
    else:
        made = asarray(object, dtype)
    return made[(None,) * (ndmin - made.ndim)] if ndmin > made.ndim else made


def copy(a: Value, order: Value = "K") -> Value:
    return array(a, order=order)


def ascontiguousarray(a: Value, dtype: Value = None) -> Value:
    a = _shaping.atleast_1d(asarray(a, dtype))
    return _core.reshaped(a, a.shape, True)


def astype(x: Value, dtype: Value, *, copy: Value = True) -> Value:
    return x.astype(dtype, copy=copy)


def copyto(dst: Value, src: Value) -> Value:
    _core.store_result(dst, _core.cast(src, _core.result_type(dst, src)) if _objects.is_number(src) else src)


def arange(start: Value, stop: Value = None, step: Value = 1, dtype: Value = None) -> Value:
    if stop is None:
        start, stop = 0, start
    if not (_objects.is_float(start) or _objects.is_float(stop) or _objects.is_float(step)):
        # The length of an array keeps what bounds it.
        whole = _core.identical(start, 0) and _core.identical(step, 1) and _core.is_length(stop)
        steps = _core.counting(stop if whole else len(range(start, stop, step)))
        return _core.cast(int(start) + int(step) * steps, _type(dtype, int64))
    steps = _core.counting(max(int(_core.apply("Ceil", float(stop - start) / float(step))), 0))
    # NumPy takes the step from the first two elements.
    dtype = _type(dtype)
    first = dtype(start)
    return first + _core.cast(steps, dtype) * (dtype(start + step) - first)


def linspace(
    start: Value, stop: Value, num: Value = 50, endpoint: Value = True, retstep: Value = False, dtype: Value = None
) -> Value:
    exact = _core.result_type(start, stop, 0.0)
    start, stop = _core.cast(start, exact), _core.cast(stop, exact)
    span = stop - start
    steps = _core.counting(num)[(slice(None),) + (None,) * span.ndim]
    parts = int(num) - bool(endpoint)
    step = span / max(parts, 1)
    values = _core.where((steps == parts) & (parts > 0), stop, _core.cast(steps, exact) * step + start)
    if dtype is not None:
        values = _core.cast(values if _objects.is_float(_type(dtype)) else _core.apply("Floor", values), _type(dtype))
    return (values, step if parts > 0 else nan) if retstep else values


def logspace(start: Value, stop: Value, num: Value = 50, endpoint: Value = True, base: Value = 10.0) -> Value:
    return base ** linspace(start, stop, num, endpoint)


def eye(N: Value, M: Value = None, k: Value = 0, dtype: Value = None) -> Value:
    return _core.cast(_core.counting(N)[:, None] + k == _core.counting(N if M is None else M), _type(dtype))


def identity(n: Value, dtype: Value = None) -> Value:
    return eye(n, dtype=dtype)


def tri(N: Value, M: Value = None, k: Value = 0, dtype: Value = None) -> Value:
    return _core.cast(_core.counting(N)[:, None] + k >= _core.counting(N if M is None else M), _type(dtype))


def ix_(*vectors: Value) -> Value:
    return tuple([_core.rearranged(asarray(vector), (axis,), len(vectors)) for axis, vector in enumerate(vectors)])


def meshgrid(*vectors: Value, indexing: Value = "xy", sparse: Value = False, copy: Value = True) -> Value:
    if indexing not in ("xy", "ij"):
        raise TypeError('indexing is "xy" or "ij"')
    grids = ix_(*[asarray(vector) if asarray(vector).ndim == 1 else asarray(vector).flatten() for vector in vectors])
    if indexing == "xy" and len(grids) > 1:
        grids = [_shaping.swapaxes(grid, 0, 1) for grid in grids]
    if not sparse:
        grids = _shaping.broadcast_arrays(*grids)
    return tuple([array(grid, order="C") if copy else grid for grid in grids])


def indices(dimensions: Value, dtype: Value = int64, sparse: Value = False) -> Value:
    grids = meshgrid(*[arange(length, dtype=dtype) for length in dimensions], indexing="ij", sparse=sparse)
    return grids if sparse else array(grids)


def fromfunction(function: Value, shape: Value, *, dtype: Value = float64) -> Value:
    return function(*meshgrid(*[arange(length, dtype=dtype) for length in shape], indexing="ij"))


def _grid(index: Value, sparse: Value) -> Value:
    axes = [_core.parts(one) for one in as_shape(index)]
    axes = [(0 if start is None else start, stop, 1 if step is None else step) for start, stop, step in axes]
    dtype = _core.result_type(*[abs(bound) if _core.has_complex(bound) else bound for axis in axes for bound in axis])
    vectors = [
        linspace(start, stop, int(abs(step.imag)))
        if _core.has_complex(step)
        else _core.cast(_core.counting(len(arange(start, stop, step))), dtype) * step + start
        for start, stop, step in axes
    ]
    if _core.kind(index) == "slice":
        return vectors[0]
    grids = meshgrid(*vectors, indexing="ij", sparse=sparse)
    return grids if sparse else array(grids)


mgrid = _core.make("record", (("__getitem__", lambda index: _grid(index, False)),))
ogrid = _core.make("record", (("__getitem__", lambda index: _grid(index, True)),))
