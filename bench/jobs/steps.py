"""One step of each job, in plain NumPy that JAX and CuPy take too. Each returns the next state, a tuple."""

from typing import Any

import numpy as np

State = tuple[Any, ...]


def periodic(u: Any) -> State:
    return (u + 0.2 * (np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u),)


def wave(u: Any, old: Any) -> State:
    around = sum(np.roll(u, 1, axis) + np.roll(u, -1, axis) for axis in range(3))
    return 2 * u - old + 0.1 * (around - 6 * u), u


def nmf(w: Any, h: Any, v: Any) -> State:
    h = h * (w.T @ v) / (w.T @ w @ h + 1e-9)
    return w * (v @ h.T) / (w @ (h @ h.T) + 1e-9), h


def square(a: Any) -> State:
    return (a @ a,)


def lloyd(centres: Any, points: Any) -> State:
    label = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    member = (label[:, None] == np.arange(len(centres))) * 1.0
    return (member.T @ points / member.sum(axis=0)[:, None],)


def sinkhorn(v: Any, kernel: Any) -> State:
    return (1 / (kernel.T @ (1 / (kernel @ v))),)


def power(x: Any, a: Any) -> State:
    y = a.T @ (a @ x)
    return (y / np.sqrt(y @ y),)


def functions(x: Any) -> State:
    return (np.tanh(np.log1p(np.exp(x))) + np.sin(x) / 2,)


def spread(x: Any, a: Any) -> State:
    return (a @ x,)


def gravity(position: Any, velocity: Any, mass: Any) -> State:
    apart = position[None] - position[:, None]
    pull = mass * ((apart**2).sum(axis=2) + 0.01) ** -1.5
    velocity = velocity + 1e-3 * (apart * pull[:, :, None]).sum(axis=1)
    return position + 1e-3 * velocity, velocity


def histogram(total: Any, bins: Any, weights: Any) -> State:
    return (total / 2 + np.bincount(bins, weights * total[0], minlength=256)[:256] / len(bins),)
