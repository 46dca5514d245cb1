"""Stencils of fluid and weather codes."""

import numpy as np


def source_term(b, rho, dt, u, v, dx, dy):
    du_dx = (u[1:-1, 2:] - u[1:-1, 0:-2]) / (2 * dx)
    dv_dy = (v[2:, 1:-1] - v[0:-2, 1:-1]) / (2 * dy)
    shear = (u[2:, 1:-1] - u[0:-2, 1:-1]) / (2 * dy) * (v[1:-1, 2:] - v[1:-1, 0:-2]) / (2 * dx)
    b[1:-1, 1:-1] = rho * (1 / dt * (du_dx + dv_dy) - du_dx**2 - 2 * shear - dv_dy**2)


def relax_pressure(sweeps, p, dx, dy, b):
    old = np.empty_like(p)
    for _ in range(sweeps):
        old = p.copy()
        around = (old[1:-1, 2:] + old[1:-1, 0:-2]) * dy**2 + (old[2:, 1:-1] + old[0:-2, 1:-1]) * dx**2
        p[1:-1, 1:-1] = (around - dx**2 * dy**2 * b[1:-1, 1:-1]) / (2 * (dx**2 + dy**2))
        p[:, -1] = p[:, -2]
        p[0, :] = p[1, :]
        p[:, 0] = p[:, 1]
        p[-1, :] = 0


def cavity(u, v, p, nx, ny, sweeps, dt=0.001, rho=1.0, nu=0.1):
    dx, dy = 2 / (nx - 1), 2 / (ny - 1)
    b = np.zeros((ny, nx))
    change, steps = 1, 0
    while change > 0.05:
        un, vn = u.copy(), v.copy()
        source_term(b, rho, dt, u, v, dx, dy)
        relax_pressure(sweeps, p, dx, dy, b)
        for new, old, slope in (u, un, p[1:-1, 2:] - p[1:-1, :-2]), (v, vn, p[2:, 1:-1] - p[:-2, 1:-1]):
            c = old[1:-1, 1:-1]
            carried = un[1:-1, 1:-1] / dx * (c - old[1:-1, :-2]) + vn[1:-1, 1:-1] / dy * (c - old[:-2, 1:-1])
            spread = (old[1:-1, 2:] - 2 * c + old[1:-1, :-2]) / dx**2 + (old[2:, 1:-1] - 2 * c + old[:-2, 1:-1]) / dy**2
            new[1:-1, 1:-1] = c + dt * (nu * spread - carried - slope / (2 * rho * dx))
            new[0, :] = new[:, 0] = new[:, -1] = 0
        u[-1, :] = 1
        v[-1, :] = 0
        change = (np.sum(u) - np.sum(un)) / np.sum(u)
        change = abs(change) * 20
        steps += 1
    return steps


def limited_diffusion(field, out, weight):
    rows, columns = out.shape[0], out.shape[1]
    lap = 4.0 * field[1 : rows + 3, 1 : columns + 3, :] - (
        field[2 : rows + 4, 1 : columns + 3, :]
        + field[0 : rows + 2, 1 : columns + 3, :]
        + field[1 : rows + 3, 2 : columns + 4, :]
        + field[1 : rows + 3, 0 : columns + 2, :]
    )
    step = lap[1:, 1 : columns + 1, :] - lap[: rows + 1, 1 : columns + 1, :]
    flux = np.where(
        step * (field[2 : rows + 3, 2 : columns + 2, :] - field[1 : rows + 2, 2 : columns + 2, :]) > 0, 0, step
    )
    out[:, :, :] = field[2 : rows + 2, 2 : columns + 2, :] - weight * (flux[1:] - flux[:-1])


def vertical_advection(tendency, wind, lift):
    rows, columns, levels = tendency.shape
    c = np.ndarray((rows, columns, levels), dtype=tendency.dtype)
    d = np.ndarray((rows, columns, levels), dtype=tendency.dtype)
    below = np.ndarray((rows, columns), dtype=tendency.dtype)
    for k in range(1):
        upper = 0.25 * (lift[1:, :, k + 1] + lift[:-1, :, k + 1])
        divided = 1.0 / (9 - upper)
        c[:, :, k] = upper * divided
        d[:, :, k] = (wind[:, :, k] + tendency[:, :, k]) * divided
    for k in range(1, levels):
        lower = -0.25 * (lift[1:, :, k] + lift[:-1, :, k])
        upper[:] = 0.25 * (lift[1:, :, k + 1] + lift[:-1, :, k + 1]) if k < levels - 1 else np.zeros_like(lower)
        divided = 1.0 / (9 - lower - upper - c[:, :, k - 1] * lower)
        c[:, :, k] = upper * divided
        d[:, :, k] = (wind[:, :, k] - d[:, :, k - 1] * lower) * divided
    for k in range(levels - 1, levels - 2, -1):
        column = d[:, :, k]
        below[:] = column
    for k in range(levels - 2, -1, -1):
        column = d[:, :, k] - c[:, :, k] * below[:, :]
        below[:] = column
        tendency[:, :, k] = 0.15 * (column - wind[:, :, k])


def wave(u, steps):
    before, after = u.copy(), np.zeros_like(u)
    for _ in range(steps):
        after[1:-1] = 2 * u[1:-1] - before[1:-1] + 0.3 * np.diff(u, 2)
        before, u, after = u, after, before
    return u


def gauss_seidel(a, steps):
    n = len(a)
    for _ in range(steps):
        for i in range(1, n - 1):
            a[i, 1:-1] += a[i - 1, 1:-1] + a[i + 1, 1:-1] + a[i, 2:]
            for j in range(1, n - 1):
                a[i, j] += a[i, j - 1]
                a[i, j] /= 5.0


def maxwell(ex, ey, hz, drive):
    for t, value in enumerate(drive):
        ey[0, :] = value * t
        ey[1:, :] -= 0.5 * (hz[1:, :] - hz[:-1, :])
        ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
        hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])
