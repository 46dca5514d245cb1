"""Solves Kepler's equation for many orbits at once. Each item runs its own Newton iteration to its own end.

COMPLETED means that each `angle` satisfies the equation to `tolerance`.
"""

import math

import numpy as np
from reprise import prange


def orbits(mean_anomaly, eccentricity, tolerance=1e-12):
    angle = np.empty(len(mean_anomaly))
    for k in prange(len(angle)):
        angle[k] = kepler(float(mean_anomaly[k]), float(eccentricity[k]), tolerance)
    return angle


def kepler(mean, e, tolerance):
    assert 0 <= e < 1, "an orbit is not closed"
    assert 1e-15 * (abs(mean) + 1) <= tolerance, "rounding does not allow this tolerance; take the anomaly modulo 2 pi"
    angle = mean + math.copysign(0.85 * e, math.sin(mean))
    for _ in range(100):
        miss = angle - e * math.sin(angle) - mean
        if abs(miss) <= tolerance / 2:
            return angle
        angle -= miss / (1 - e * math.cos(angle))
    raise ArithmeticError("an orbit has not reached the tolerance")
