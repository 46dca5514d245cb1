"""reprise.Random. client/python/reprise/_random.py gives the same numbers under plain Python.

Its state is the seed, and the seed plus the number of draws so far. So an array that is filled with a seed is a
fresh state. Element k of a draw comes from Philox's block for the seed, k and the draw's number.
"""

import _core
import _making
import _objects
import _ufuncs
from _core import Value

_WORD = 2**32 - 1


def seeded(seed: Value) -> Value:
    if _objects.is_float(seed):
        raise TypeError("a seed is an integer, not ", seed)
    _core.require(seed >= 0, "a seed cannot be negative")
    return of_state(_making.full(2, seed, _making.uint64))


def _blocks(state: Value, size: Value) -> Value:
    """The low and the high halves of the next draw."""
    position = _making.int64(0)
    for length in () if size is None else _making.as_shape(size):
        position = position[..., None] * length + _core.counting(length)
    seed, draw = state[0], state[1] - state[0]
    state[1] += 1
    return [_core.apply(half, seed, _core.cast(position, _making.uint64), draw) for half in ("PhiloxLow", "PhiloxHigh")]


def _fraction(bits: Value) -> Value:
    """Its top 53 bits. Few processors convert more than 32 in vectors."""
    high, low = [_core.cast(part, _making.int32) for part in (bits >> 38, (bits >> 11) & (2**27 - 1))]
    return high * 2.0**-26 + low * 2.0**-53


def _high_product(a: Value, b: Value) -> Value:
    """Of their 128 bits."""
    middle = (a >> 32) * (b & _WORD) + ((a & _WORD) * (b & _WORD) >> 32)
    return (a >> 32) * (b >> 32) + (middle >> 32) + ((a & _WORD) * (b >> 32) + (middle & _WORD) >> 32)


def _floats(values: Value, size: Value, dtype: Value) -> Value:
    if _making.dtype(dtype) not in (_making.float32, _making.float64):
        raise TypeError("the type must be float32 or float64")
    values = _core.cast(values, _making.dtype(dtype))
    return float(values) if size is None else _making.asarray(values)


def _size_for(size: Value, *operands: Value) -> Value:
    shape = _core.shape(_core.where(True, *operands))
    return shape if size is None and shape else size


def of_state(state: Value) -> Value:
    def random(size: Value = None, dtype: Value = float) -> Value:
        bits = _blocks(state, size)[0]
        return _floats(_fraction(bits >> 40 << 40 if _making.dtype(dtype) == _making.float32 else bits), size, dtype)

    def standard_normal(size: Value = None, dtype: Value = float) -> Value:
        low, high = _blocks(state, size)
        radius = _ufuncs.sqrt(-2 * _ufuncs.log(1 - _fraction(low)))
        return _floats(radius * _ufuncs.cos(2 * _making.pi * _fraction(high)), size, dtype)

    def integers(
        low: Value, high: Value = None, size: Value = None, dtype: Value = int, endpoint: Value = False
    ) -> Value:
        low, high = (0, low) if high is None else (low, high)
        if any(_core.kind(x) != "int" and _objects.is_float(x) for x in (low, high, _making.dtype(dtype))):
            raise TypeError("the bounds and the type must be integers")
        last, limits = high if endpoint else high - 1, _making.iinfo(dtype)
        sound = (low <= last) & (low >= limits.min) & (last <= limits.max)
        _core.require(_making.asarray(sound).all(), "low must be below high, and both must suit the type")
        first, last = [_core.cast(_making.asarray(bound), _making.uint64) for bound in (low, last)]
        count = last - first + 1
        fine, coarse = _blocks(state, _size_for(size, first, last))
        carry = _high_product(fine, count)
        offset = _high_product(coarse, count) + (coarse * count + carry < carry)
        return _core.cast(first + _core.where(count == 0, coarse, offset), _making.dtype(dtype))

    def uniform(low: Value = 0.0, high: Value = 1.0, size: Value = None) -> Value:
        return low + (high - low) * random(_size_for(size, low, high))

    def normal(loc: Value = 0.0, scale: Value = 1.0, size: Value = None) -> Value:
        return loc + scale * standard_normal(_size_for(size, loc, scale))

    return _objects.record(
        state=state, random=random, standard_normal=standard_normal, integers=integers, uniform=uniform, normal=normal
    )
