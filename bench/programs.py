"""Times programs and the Python package beside their baselines, and prints Markdown. See docs/performance.md."""

import argparse
import copy
import importlib
import importlib.util
import inspect
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import reprise

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "tests/python/programs")]
fluids, particles, textbook = map(importlib.import_module, ["fluids", "particles", "textbook"])
gray_scott, lattice_boltzmann, multigrid, solve, many_right_sides, arnoldi, adaptive = map(
    importlib.import_module,
    ["gray_scott", "lattice_boltzmann", "multigrid", "solve", "many_right_sides", "arnoldi", "adaptive"],
)
langevin, split_step = map(importlib.import_module, ["langevin", "split_step"])
sparse = importlib.import_module("scipy.sparse")


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def row(what: str, ours: float, baseline: str = "", theirs: float = 0, unit: str = "ms") -> None:
    scale = {"ms": 1e3, "µs": 1e6}[unit]
    rest = f"{baseline} | {theirs * scale:,.1f} {unit} | {ours / theirs:.2f}" if theirs else f"{baseline} | |"
    print(f"| {what} | {ours * scale:,.1f} {unit} | {rest} |", flush=True)


def tiny(a: float) -> Any:
    return a + np.arange(8)


def double(x: Any) -> None:
    x *= 2


def call_rows(rounds: int, burst: int, mebibytes: int) -> None:
    with reprise.Session() as session:
        fast = reprise.jit(tiny, session=session)
        calls: list[float] = []
        steps: list[float] = []
        with subprocess.Popen(
            [ROOT / "bazel-bin/bench/steps", session.address], stdin=-1, stdout=-1, text=True
        ) as native:
            assert native.stdin and native.stdout
            for _ in range(rounds):
                calls += [seconds(fast, float(k)) for k in range(burst)]
                print(burst, file=native.stdin, flush=True)
                steps += map(float, native.stdout.readline().split())
        assert np.array_equal(fast(0.5), tiny(0.5))
        row(
            "a warm call of a tiny function",
            statistics.median(calls),
            "the C++ client's step",
            statistics.median(steps),
            "µs",
        )

    times = []
    for shared in "10":
        os.environ["REPRISE_SHARED_MEMORY"] = shared
        with reprise.Session() as session:
            x, doubling = np.ones(mebibytes << 17), reprise.jit(double, session=session)
            times.append(statistics.median(seconds(doubling, x) for _ in range(5)))
            assert (x == 32).all() and (session.transport == "shared_memory") == (shared == "1")
    del os.environ["REPRISE_SHARED_MEMORY"]
    row(f"a call that changes {mebibytes} MiB, through shared memory", times[0], "the stream", times[1])


def long_program(grid: Any, position: Any, matrix: Any) -> Any:
    u, v, p = np.zeros((3, 7, 9))
    fluids.cavity(u, v, p, 9, 7, 3)
    fluids.maxwell(u, v, p, position[0])
    fluids.gauss_seidel(grid, 2)
    gray_scott.gray_scott(u, v, 3)
    textbook.cholesky(matrix)
    x = textbook.eliminate(matrix, position[:, 0].copy())
    q, _ = textbook.householder(matrix)
    kinetic, _ = particles.gravity(np.ones((len(position), 1)), position, position / 2, 0.2, 0.05)
    return (
        fluids.wave(kinetic, 3),
        u,
        q @ x,
        particles.orbits(x),
        textbook.correlation(matrix),
        lattice_boltzmann.lattice_boltzmann(grid > 0.9, 3),
    )


def compile_rows() -> None:
    called = [
        "cavity",
        "source_term",
        "relax_pressure",
        "maxwell",
        "gauss_seidel",
        "wave",
        "gray_scott",
        "laplacian",
        "cholesky",
        "eliminate",
        "householder",
        "correlation",
        "gravity",
        "energy",
        "acceleration",
        "separations",
        "orbits",
        "kepler",
        "lattice_boltzmann",
    ]
    modules = [fluids, particles, textbook, gray_scott, lattice_boltzmann]
    functions = [long_program, *[vars(module)[name] for module in modules for name in called if name in vars(module)]]
    lines = sum(len(inspect.getsourcelines(function)[0]) for function in functions)
    random = np.random.default_rng(0)
    arguments = random.random((8, 8)), random.random((6, 3)), np.eye(6) + 0.1
    expected = long_program(*copy.deepcopy(arguments))
    with tempfile.TemporaryDirectory() as cache:
        os.environ["REPRISE_CACHE_DIR"] = cache
        for how in ["cold", "cached on disk"]:
            start = time.perf_counter()
            with reprise.Session() as session:
                value = reprise.jit(long_program, session=session)(*copy.deepcopy(arguments))
                row(f"starting a daemon and a program of {lines} lines, {how}", time.perf_counter() - start)
            assert all(map(np.allclose, value, expected))
    del os.environ["REPRISE_CACHE_DIR"]


def spectrum(z: Any) -> Any:
    return np.fft.fft2(z)


def factorise(a: Any) -> Any:
    return np.linalg.solve(a, a[0]), np.linalg.eigh(a)[0]


def invert(a: Any) -> Any:
    return np.linalg.solve(a, a[..., :1])


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, (tuple, list)):
        return all(map(agree, ours, theirs))
    if isinstance(ours, reprise.Random):
        return agree(ours.state, theirs.state)
    return ours is theirs or sparse.issparse(ours) or np.allclose(ours, theirs, rtol=1e-6, atol=1e-9)


def job_rows(scale: float) -> None:
    random = np.random.default_rng(0)

    def size(full: int) -> int:
        return max(int(full * scale), 4)

    grid = random.random((size(512), size(512)))
    square = grid[: size(400), : size(400)]
    bases = random.integers(0, 4, (2, size(3000)))
    line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size(256), size(256)))
    poisson = sparse.csr_array(sparse.kronsum(line, line))
    sides = random.random((poisson.shape[0], 8))
    b = sides[:, 0].copy()
    jobs: list[tuple[str, str, Any, list[Any]]] = [
        ("Gray-Scott, 512 a side, 50 steps", "NumPy", gray_scott.gray_scott, [grid / 2, grid / 4, 50]),
        (
            "lattice Boltzmann, 256 by 128, 50 steps",
            "NumPy",
            lattice_boltzmann.lattice_boltzmann,
            [grid[: size(256), : size(128)] > 0.9, 50],
        ),
        (
            "CG around a multigrid cycle, 513 a side",
            "NumPy",
            multigrid.multigrid,
            [np.zeros((513, 513) if scale == 1 else (33, 33))],
        ),
        ("Jacobi-preconditioned CG, 65,536 unknowns", "NumPy", solve.solve, [poisson, b, 0 * b]),
        (
            "CG on 8 right-hand sides, 65,536 unknowns",
            "NumPy",
            many_right_sides.many_right_sides,
            [poisson, sides, 1e-3],
        ),
        ("Arnoldi, 20 vectors of 65,536", "NumPy", arnoldi.arnoldi, [poisson, b, size(20)]),
        (
            "adaptive steps for 100,000 oscillators",
            "NumPy",
            adaptive.adaptive,
            [random.random((2, size(10**5))), 1.0, 0.5],
        ),
        (
            "Langevin steps, 100,000 particles, 20 steps",
            "NumPy",
            langevin.langevin,
            [np.zeros(size(10**5)), reprise.Random(0), 20],
        ),
        (
            "split-step Fourier, 4,096 points, 200 steps",
            "NumPy",
            split_step.split_step,
            [1 / np.cosh(np.linspace(-20, 20, size(4096))) + 0j, 40.0, 1e-3, 200],
        ),
        ("`np.fft.fft2`, 512 a side", "NumPy", spectrum, [grid + 0j]),
        ("`np.linalg.solve` and `eigh`, 400 a side", "NumPy", factorise, [square + square.T]),
        (
            "`np.linalg.solve`, 100,000 systems of 3",
            "NumPy",
            invert,
            [random.random((size(10**5), 3, 3)) + 3 * np.eye(3)],
        ),
        ("Cholesky by slices, 400 a side", "NumPy", textbook.cholesky, [square @ square.T + 400 * np.eye(len(square))]),
        ("Householder QR, 400 a side", "NumPy", textbook.householder, [square.copy()]),
        ("edit distance in scalar loops, 3,000 letters", "Numba", textbook.edit_distance, [*bases]),
        (
            "a CRC in scalar loops, 1 M bytes",
            "Numba",
            textbook.checksum,
            [random.integers(0, 256, size(10**6), np.uint8)],
        ),
        ("Gauss-Seidel, 400 a side, 20 sweeps", "Numba", fluids.gauss_seidel, [square.copy(), 20]),
        ("pair forces in scalar loops, 500 bodies", "Numba", particles.pair_forces, [random.random((size(500), 3))]),
    ]
    numba = importlib.util.find_spec("numba") and importlib.import_module("numba")
    for what, peer, function, arguments in jobs:
        ways = [reprise.jit(function), *([function] if peer == "NumPy" else [numba.njit(function)] if numba else [])]
        answers = [(way(*(own := copy.deepcopy(arguments))), [*own]) for way in ways]
        for ours, theirs in zip(answers[0], answers[-1]):
            assert agree(ours, theirs), what
        times = [[seconds(way, *copy.deepcopy(arguments)) for way in ways] for _ in range(5)]
        ours, *theirs = map(statistics.median, zip(*times))
        row(what, ours, peer if theirs else f"{peer} is not installed", sum(theirs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="tiny sizes, which check the answers but give no useful figure"
    )
    parser.add_argument("--rows", nargs="+", choices=["calls", "compile", "jobs"], default=["calls", "compile", "jobs"])
    options = parser.parse_args()
    print("| what | Reprise | baseline | its figure | ratio |\n|---|--:|---|--:|--:|")
    if "calls" in options.rows:
        call_rows(*((1, 5, 1) if options.quick else (20, 250, 256)))
    if "compile" in options.rows:
        compile_rows()
    if "jobs" in options.rows:
        job_rows(0.02 if options.quick else 1)


if __name__ == "__main__":
    main()
