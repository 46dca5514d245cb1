"""reprise.Random under plain Python. library/_generator.py gives the same numbers in a program."""

import math
import operator
from typing import Any

import numpy as np

_WORD = 2**32 - 1


def philox(key: int, position: Any, draw: int) -> tuple[Any, Any]:
    """The low and the high half of Philox4x32-10's block, for an array of uint64."""
    low, high = position, np.full_like(position, draw)
    for step in range(10):
        first, second = (low & _WORD) * 0xD2511F53, (high & _WORD) * 0xCD9E8D57
        low = (second << 32) | ((second ^ low) >> 32) ^ ((key + step * 0x9E3779B9) & _WORD)
        high = (first << 32) | ((first ^ high) >> 32) ^ (((key >> 32) + step * 0xBB67AE85) & _WORD)
    return low, high


def _fraction(bits: Any) -> Any:
    return (bits >> 11) * 2.0**-53


def _high_product(a: Any, b: Any) -> Any:
    """Of their 128 bits."""
    middle = (a >> 32) * (b & _WORD) + ((a & _WORD) * (b & _WORD) >> 32)
    return (a >> 32) * (b >> 32) + (middle >> 32) + ((a & _WORD) * (b >> 32) + (middle & _WORD) >> 32)


def _floats(values: Any, size: Any, dtype: Any) -> Any:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise TypeError("the type must be float32 or float64")
    values = values.astype(dtype)
    return float(values[0]) if size is None else values.reshape(size)


def _size_for(size: Any, *operands: Any) -> Any:
    return np.broadcast_shapes(*map(np.shape, operands)) or None if size is None else size


class Random:
    """A counter-based generator, whose methods are those of NumPy's. Each call of one is a draw.

    `state` is the seed, and the seed plus the number of draws so far.
    """

    def __init__(self, seed: int) -> None:
        if not 0 <= operator.index(seed) < 2**64:
            raise ValueError("a seed is from 0 to 2**64 - 1")
        self.state = np.full(2, seed, np.uint64)

    def _blocks(self, size: Any) -> tuple[Any, Any]:
        seed, moved = self.state.tolist()
        count = 1 if size is None else math.prod(np.broadcast_shapes(size))
        self.state[1] = (moved + 1) % 2**64
        return philox(seed, np.arange(count, dtype=np.uint64), (moved - seed) % 2**64)

    def random(self, size: Any = None, dtype: Any = float) -> Any:
        bits = self._blocks(size)[0]
        return _floats(_fraction(bits >> 40 << 40 if np.dtype(dtype) == np.float32 else bits), size, dtype)

    def standard_normal(self, size: Any = None, dtype: Any = float) -> Any:
        low, high = map(_fraction, self._blocks(size))
        return _floats(np.sqrt(-2 * np.log(1 - low)) * np.cos(2 * np.pi * high), size, dtype)

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False) -> Any:
        low, high = (0, low) if high is None else (low, high)
        last, limits = high if endpoint else high - 1, np.iinfo(dtype)
        if not np.all((low <= last) & (low >= limits.min) & (last <= limits.max)):
            raise ValueError("low must be below high, and both must suit the type")
        size = _size_for(size, low, last)
        shape = () if size is None else size
        first, last = (np.broadcast_to(bound, shape).astype(np.uint64).ravel() for bound in (low, last))
        count = last - first + 1
        fine, coarse = self._blocks(size)
        carry = _high_product(fine, count)
        offset = _high_product(coarse, count) + (coarse * count + carry < carry)
        return (first + np.where(count == 0, coarse, offset)).astype(dtype).reshape(shape)[()]

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + (high - low) * self.random(_size_for(size, low, high))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return loc + scale * self.standard_normal(_size_for(size, loc, scale))
