"""N-body codes, and many small problems side by side."""

import math

import numpy as np
from reprise import prange


def separations(position):
    x, y, z = position[:, 0:1], position[:, 1:2], position[:, 2:3]
    return x.T - x, y.T - y, z.T - z


def acceleration(position, mass, softening):
    dx, dy, dz = separations(position)
    cube = dx**2 + dy**2 + dz**2 + softening**2
    cube[cube > 0] = cube[cube > 0] ** (-1.5)
    return np.hstack(((dx * cube) @ mass, (dy * cube) @ mass, (dz * cube) @ mass))


def energy(position, velocity, mass):
    inverse = np.sqrt(sum(d**2 for d in separations(position)))
    inverse[inverse > 0] = 1.0 / inverse[inverse > 0]
    return 0.5 * np.sum(np.sum(mass * velocity**2)), np.sum(np.triu(-(mass * mass.T) * inverse, 1))


def gravity(mass, position, velocity, end, dt):
    velocity -= np.mean(mass * velocity, axis=0) / np.mean(mass)
    steps = int(np.ceil(end / dt))
    kinetic, potential = np.ndarray(steps + 1, dtype=np.float64), np.zeros(steps + 1)
    kinetic[0], potential[0] = energy(position, velocity, mass)
    pull = acceleration(position, mass, 0.1)
    for i in range(steps):
        velocity += pull * dt / 2.0
        position += velocity * dt
        pull = acceleration(position, mass, 0.1)
        velocity += pull * dt / 2.0
        kinetic[i + 1], potential[i + 1] = energy(position, velocity, mass)
    return kinetic, potential


def pair_forces(position):
    force = np.zeros_like(position)
    for i in range(len(position)):
        for j in range(i + 1, len(position)):
            d = position[j] - position[i]
            f = d / (d @ d + 0.1) ** 1.5
            force[i] += f
            force[j] -= f
    return force


def deposit(x, charge, cells):
    density = np.zeros(cells)
    left = np.floor(x).astype(int) % cells
    share = x - np.floor(x)
    np.add.at(density, left, charge * (1 - share))
    np.add.at(density, (left + 1) % cells, charge * share)
    rings = np.zeros(4)
    for k in range(4):
        inside = np.logical_and(k <= x + 3, x + 3 < k + 1.5)
        rings[k] = charge[inside].mean()
    return density, density[left], rings


def kepler(mean, eccentricity):
    angle, count = mean, 0
    while abs(miss := angle - eccentricity * math.sin(angle) - mean) > 1e-12:
        angle -= miss / (1 - eccentricity * math.cos(angle))
        count += 1
        if count == 50:
            return math.nan
    return angle


def orbits(mean):
    out = np.empty((len(mean), 2))
    for p in prange(len(mean)):
        angle = kepler(mean[p], 0.3)
        point = np.array([math.cos(angle), math.sin(angle)])
        for _ in range(p % 3):
            point = point[::-1] * 0.5 + point.sum()
        out[p] = point / np.linalg.norm(point)
    return out


def escape(x, y, most):
    real, imaginary = np.meshgrid(x, y)
    a, b, count = np.zeros_like(real), np.zeros_like(real), np.zeros(real.shape, np.int64)
    for n in range(most):
        inside = np.less(np.hypot(a, b), 2)
        count[inside] = n
        a[inside], b[inside] = (
            a[inside] ** 2 - b[inside] ** 2 + real[inside],
            2 * a[inside] * b[inside] + imaginary[inside],
        )
    count[count == most - 1] = 0
    return count
