"""The wave from a point source, behind a lens: laplacian(u) + k**2 * u = -source on the unit square.

The square wraps around, and a rim that absorbs stands for open space. The preconditioner solves the same equation for a
uniform medium that absorbs a little everywhere, by Fourier transforms.
"""

import numpy as np
from reprise import C128, linalg


def helmholtz(u: C128["n", "n"], wavelengths=8.0, lens=1.3, rtol=1e-8):
    n, k = len(u), 2 * np.pi * wavelengths
    assert n >= 8 * wavelengths * max(lens, 1), "the grid needs 8 points for a wavelength"
    y, x = np.ogrid[:n, :n]
    y, x = y / n - 0.5, x / n - 0.5
    index = np.where(x**2 + y**2 < 0.15**2, lens, 1.0)
    rim = np.clip((np.maximum(abs(x), abs(y)) - 0.35) / 0.15, 0, 1)
    medium = (k / n) ** 2 * index**2 * (1 + 1j * rim**2)

    def apply(v):
        return np.roll(v, 1, 0) + np.roll(v, -1, 0) + np.roll(v, 1, 1) + np.roll(v, -1, 1) + (medium - 4) * v

    line = 2 * np.cos(2 * np.pi * np.fft.fftfreq(n)) - 2
    uniform = 1 / (line[:, None] + line + (k / n) ** 2 * (1 + 0.3j))
    source = np.zeros_like(u)
    source[n // 2, n // 4] = 1
    linalg.gmres(apply, -source, u, lambda r: np.fft.ifft2(uniform * np.fft.fft2(r)), rtol)
