"""Factorisations with triangular slices, and dynamic programming with loops over scalars."""

import numpy as np


def cholesky(a):
    a[0, 0] = np.sqrt(a[0, 0])
    for i in range(1, a.shape[0]):
        for j in range(i):
            a[i, j] -= np.dot(a[i, :j], a[j, :j])
            a[i, j] /= a[j, j]
        a[i, i] = np.sqrt(a[i, i] - a[i, :i] @ a[i, :i])


def eliminate(a, b):
    n = len(b)
    for k in range(n - 1):
        pivot = k + np.argmax(np.abs(a[k:, k]))
        if pivot != k:
            a[[k, pivot]] = a[[pivot, k]]
            b[k], b[pivot] = b[pivot], b[k]
        factors = a[k + 1 :, k] / a[k, k]
        a[k + 1 :, k:] -= np.outer(factors, a[k, k:])
        b[k + 1 :] -= factors * b[k]
    x = np.zeros_like(b)
    for i in reversed(range(n)):
        x[i] = (b[i] - a[i, i + 1 :] @ x[i + 1 :]) / a[i, i]
    return x


def householder(a):
    m, n = a.shape
    q, r = np.eye(m), a.copy()
    for k in range(n):
        v = r[k:, k].copy()
        v[0] += np.copysign(np.linalg.norm(v), v[0])
        v /= np.linalg.norm(v)
        r[k:, :] -= 2 * np.outer(v, v @ r[k:, :])
        q[:, k:] -= 2 * (q[:, k:] @ v)[:, None] * v
    return q, np.triu(r)


def levinson(r):
    y = np.empty_like(r)
    alpha, beta = -r[0], 1.0
    y[0] = -r[0]
    for k in range(1, r.shape[0]):
        beta *= 1.0 - alpha * alpha
        alpha = -(r[k] + np.dot(np.flip(r[:k]), y[:k])) / beta
        y[:k] += alpha * np.flip(y[:k])
        y[k] = alpha
    return y


def correlation(data):
    deviation = np.std(data, axis=0)
    deviation[deviation <= 0.1] = 1.0
    data -= np.mean(data, axis=0)
    data /= np.sqrt(len(data)) * deviation
    m = data.shape[1]
    out = np.eye(m, dtype=data.dtype)
    for i in range(m - 1):
        out[i + 1 : m, i] = out[i, i + 1 : m] = data[:, i] @ data[:, i + 1 : m]
    return out


def rows_times(start, columns, values, x):
    y = np.empty(start.size - 1, values.dtype)
    for i in range(start.size - 1):
        y[i] = values[start[i] : start[i + 1]] @ x[columns[start[i] : start[i + 1]]]
    return y


def shortest_paths(path):
    for k in range(path.shape[0]):
        path[:] = np.minimum(path[:], np.add.outer(path[:, k], path[k, :]))


def pairs_up(a, b):
    if a + b == 3:
        return 1
    else:
        return 0


def folding(bases):
    n = len(bases)
    table = np.zeros((n, n), np.int32)
    for i in range(n - 1, -1, -1):
        for j in range(i + 1, n):
            if j - 1 >= 0 and i + 1 < n:
                table[i, j] = max(table[i, j - 1], table[i + 1, j])
                if i < j - 1:
                    table[i, j] = max(table[i, j], table[i + 1, j - 1] + pairs_up(bases[i], bases[j]))
            for k in range(i + 1, j):
                table[i, j] = max(table[i, j], table[i, k] + table[k + 1, j])
    return table


def edit_distance(a, b):
    previous = np.arange(len(b) + 1)
    for i, left in enumerate(a, 1):
        current = np.empty_like(previous)
        current[0] = i
        for j, right in enumerate(b, 1):
            current[j] = min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (left != right))
        previous = current
    return previous[-1]


def checksum(data, polynomial=0x8408):
    crc = 0xFFFF
    for byte in data:
        current = 0xFF & int(byte)
        for _ in range(8):
            if (crc & 1) ^ (current & 1):
                crc = (crc >> 1) ^ polynomial
            else:
                crc >>= 1
            current >>= 1
    return ~crc & 0xFFFF


def sieve(n):
    prime = np.ones(n, bool)
    prime[:2] = False
    for p in range(2, int(n**0.5) + 1):
        if prime[p]:
            prime[p * p :: p] = False
    return np.count_nonzero(prime)


def viterbi(start, transition, emission, seen):
    score = start + emission[:, seen[0]]
    back = np.zeros((len(seen), len(start)), int)
    for t in range(1, len(seen)):
        options = score[:, None] + transition
        back[t] = options.argmax(0)
        score = options.max(0) + emission[:, seen[t]]
    path = np.zeros(len(seen), int)
    path[-1] = score.argmax()
    for t in range(len(seen) - 1, 0, -1):
        path[t - 1] = back[t, path[t]]
    return path
