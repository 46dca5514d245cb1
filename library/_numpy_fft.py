"""What `import numpy.fft` gives."""

import _complex
import _core
import _fourier
import _making
import _reductions
import _shaping
from _core import Value


def _resized(a: Value, axis: Value, length: Value) -> Value:
    if length is None or _core.identical(length, a.shape[axis]):
        return a
    if length <= a.shape[axis]:
        return a[_shaping.along(axis, slice(length))]
    longer = _making.zeros((*a.shape[:axis], length, *a.shape[axis + 1 :]), a.dtype)
    longer[_shaping.along(axis, slice(a.shape[axis]))] = a
    return longer


def _operands(a: Value, s: Value, axes: Value) -> Value:
    a = _shaping.dense(_reductions.real(a))
    axes = tuple(range(-(a.ndim if s is None else len(s)), 0)) if axes is None else tuple(axes)
    axes = _shaping.checked_axes(axes, a.ndim)
    lengths = [None] * len(axes) if s is None else list(s)
    if len(lengths) != len(axes) or [axis for axis in axes if axes.count(axis) > 1]:
        raise TypeError("there must be one length for each axis, and no axis twice")
    lengths = [a.shape[axis] if n is not None and n == -1 else n for axis, n in zip(axes, lengths)]
    if any(a.shape[axis] < 1 if n is None else n < 1 for axis, n in zip(axes, lengths)):
        raise ValueError("a Fourier transform needs at least one point")
    return a, axes, lengths


def _scaled(a: Value, shape: Value, axes: Value, norm: Value, forward: Value) -> Value:
    if norm is not None and norm not in ("backward", "ortho", "forward"):
        raise TypeError('norm is "backward", "ortho" or "forward"')
    count = float(_shaping.product([shape[axis] for axis in axes]))
    factor = count**-0.5 if norm == "ortho" else 1 / count if forward == (norm == "forward") else 1
    return _core.laid_out(
        _complex.pair(a.real * factor, a.imag * factor) if _core.has_complex(a) else a * factor, a.ndim < 2
    )


def _last(transform: Value, a: Value, axes: Value) -> Value:
    last = tuple(range(-len(axes), 0))
    return _shaping.moveaxis(transform(_shaping.moveaxis(a, axes, last)), last, axes)


def _complex_along(a: Value, axes: Value, lengths: Value, forward: Value) -> Value:
    for axis, length in zip(axes, lengths):
        a = _resized(a, axis, length)
    for first in tuple(range(0, len(axes), 3)):
        a = _making.asarray(a, _complex.complex_type(a.dtype))
        group = sorted(axes[first : first + 3])
        a = _last(lambda z: _fourier.of_complex(z, len(group), forward), a, group)
    return a


def fftn(a: Value, s: Value = None, axes: Value = None, norm: Value = None) -> Value:
    a, axes, lengths = _operands(a, s, axes)
    a = _complex_along(a, axes, lengths, True)
    return _scaled(a, a.shape, axes, norm, True)


def ifftn(a: Value, s: Value = None, axes: Value = None, norm: Value = None) -> Value:
    a, axes, lengths = _operands(a, s, axes)
    a = _complex_along(a, axes, lengths, False)
    return _scaled(a, a.shape, axes, norm, False)


def rfftn(a: Value, s: Value = None, axes: Value = None, norm: Value = None) -> Value:
    if _core.has_complex(a):
        raise TypeError("it needs real numbers, not ", a)
    a, axes, lengths = _operands(a, s, axes)
    for axis, length in zip(axes, lengths):
        a = _resized(a, axis, length)
    half = _last(_fourier.of_real, a, axes[-1:])
    return _scaled(_complex_along(half, axes[:-1], (), True), a.shape, axes, norm, True)


def irfftn(a: Value, s: Value = None, axes: Value = None, norm: Value = None) -> Value:
    a, axes, lengths = _operands(a, s, axes)
    n = 2 * (a.shape[axes[-1]] - 1) if lengths[-1] is None else lengths[-1]
    if n < 1:
        raise ValueError("a Fourier transform needs at least one point")
    half = _complex_along(_resized(a, axes[-1], n // 2 + 1), axes[:-1], lengths[:-1], False)
    a = _last(lambda z: _fourier.to_real(z, n), _making.asarray(half, _complex.complex_type(a.dtype)), axes[-1:])
    return _scaled(a, a.shape, axes, norm, False)


def _along_one(transform: Value) -> Value:
    return lambda a, n=None, axis=-1, norm=None: transform(a, (n,), (axis,), norm)


def _along_two(transform: Value) -> Value:
    return lambda a, s=None, axes=(-2, -1), norm=None: transform(a, s, axes, norm)


fft, ifft, rfft, irfft = _along_one(fftn), _along_one(ifftn), _along_one(rfftn), _along_one(irfftn)
fft2, ifft2, rfft2, irfft2 = _along_two(fftn), _along_two(ifftn), _along_two(rfftn), _along_two(irfftn)


def fftfreq(n: Value, d: Value = 1.0) -> Value:
    k = _core.counting(n)
    return _core.where(2 * k < n, k, k - n) * (1.0 / (n * d))


def rfftfreq(n: Value, d: Value = 1.0) -> Value:
    return _core.counting(n // 2 + 1) * (1.0 / (n * d))


def _shifted(x: Value, axes: Value, sign: Value) -> Value:
    x = _shaping.dense(x)
    axes = _shaping.checked_axes(axes, x.ndim)
    return _shaping.roll(x, [sign * (x.shape[axis] // 2) for axis in axes], axes)


def fftshift(x: Value, axes: Value = None) -> Value:
    return _shifted(x, axes, 1)


def ifftshift(x: Value, axes: Value = None) -> Value:
    return _shifted(x, axes, -1)
