"""Fourier transforms along the last axes, not scaled: by a library, or else by generated code."""

import _complex
import _core
import _making
import _routines
import _ufuncs
from _core import Value


def _radix(count: Value) -> Value:
    if count % 4 == 0:
        return 4
    factor = 2
    while factor * factor <= count and count % factor != 0:
        factor += 1
    return factor if count % factor == 0 else count


def _in_passes(z: Value, forward: Value) -> Value:
    """Stockham's method, with a pass for each factor of the length. One loop serves all lengths."""
    n = z.shape[-1]
    k = _core.counting(n)
    roots = _core.cast(_ufuncs.exp((-2j if forward else 2j) * _making.pi / n * k), z.dtype)
    shape, z = z.shape, z.flatten()
    done = 1
    while done < n:
        radix = _radix(n // done)
        span, before = done * radix, z.copy()
        for item in _core.make("prange", (0, len(z), 1)):
            at = item % n
            first, step = item - at + at // span * done + at % done, at % span * (n // span)
            total, turn = z.dtype.type(0), 0
            for term in range(radix):
                total += before[first + n // radix * term] * roots[turn]
                turn += step - (n if turn + step >= n else 0)
            z[item] = total
        done = span
    return z.reshape(shape)


def _for_library(a: Value) -> Value:
    return _routines.suits("fft", a.size, 1, a)


def of_complex(z: Value, rank: Value, forward: Value) -> Value:
    """`rank` is at most 3."""
    if _for_library(z):
        data = _routines.packed(z, rank)
        _core.routine("fft" if forward else "ifft", (data,))
        return _routines.unpacked(data, z.shape[: z.ndim - rank], z.dtype)
    for axis in tuple(range(-rank, 0)):
        z = _in_passes(z.swapaxes(axis, -1), forward).swapaxes(axis, -1)
    return z


def of_real(x: Value) -> Value:
    n, dtype = x.shape[-1], _complex.complex_type(x.dtype)
    if not _for_library(x):
        return _in_passes(x.astype(dtype), True)[..., : n // 2 + 1]
    data = _routines.packed(x, 1)
    result = _routines.blank((len(data), n // 2 + 1), dtype)
    _core.routine("rfft", (data, result))
    return _routines.unpacked(result, x.shape[:-1], dtype)


def to_real(z: Value, n: Value) -> Value:
    """`z` has n // 2 + 1 terms."""
    if not _for_library(z):
        k = _core.counting(n)
        mirrored = z[..., _ufuncs.minimum(k, n - k)]
        return _in_passes(_core.where(2 * k > n, mirrored.conj(), mirrored), False).real
    # cuFFT needs these terms to be real.
    k = _core.counting(z.shape[-1])
    data = _routines.packed(_complex.pair(z.real, _core.where((k == 0) | (2 * k == n), 0, z.imag)), 1)
    result = _routines.blank((len(data), n), z.real.dtype)
    _core.routine("irfft", (data, result))
    return _routines.unpacked(result, z.shape[:-1], result.dtype)
