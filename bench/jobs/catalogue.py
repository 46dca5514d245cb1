"""The jobs and their data."""

import dataclasses
import importlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import steps

ROOT = Path(__file__).resolve().parents[2]
sparse = importlib.import_module("scipy.sparse")

PERIODIC = """
params { name: "count" i64: 1 }
buffers { name: "u" shape: ["n", "n"] }
nodes { loop {
  max_iterations: "count"
  nodes { compute: "u[i, j] += 0.2 * (u[(i - 1) % n, j] + u[(i + 1) % n, j]"
                   "                  + u[i, (j - 1) % n] + u[i, (j + 1) % n] - 4 * u[i, j])" }
} }
"""


@dataclasses.dataclass
class Description:
    """What Reprise runs in place of the step."""

    text: str
    names: list[str]  # of the count, the state and the data


@dataclasses.dataclass
class Job:
    """`count` times `state = step(*state, *data)`."""

    name: str
    step: Callable[..., steps.State]
    count: int
    state: steps.State
    data: steps.State = ()
    peers: tuple[str, ...] = ("NumPy", "JAX")  # on the CPU
    description: Description | None = None
    one_thread: bool = False


def jobs(scale: float) -> Iterator[Job]:
    """Sides are `scale` times their full length."""
    random = np.random.default_rng(0)

    def uniform(*shape: int) -> Any:
        return random.random([side if side <= 32 else max(int(side * scale), 40) for side in shape])

    stencil, plate = ("Numba", "JAX"), (uniform(1024, 1024),)
    wrapped = Description(PERIODIC, ["count", "u"])
    yield Job("periodic stencil with `% n`, 1,024 a side", steps.periodic, 200, plate, (), stencil, wrapped)
    yield Job("the same with `np.roll`", steps.periodic, 200, plate, (), stencil)
    cube = uniform(160, 160, 160)
    yield Job("3-D wave, 160 a side", steps.wave, 40, (cube, cube.copy()), (), stencil)
    yield Job("NMF, 1,000 by 800, rank 32", steps.nmf, 40, (uniform(1000, 32), uniform(32, 800)), (uniform(1000, 800),))
    walk = uniform(1024, 1024)
    walk /= walk.sum(axis=1, keepdims=True)
    yield Job("`A @ A`, 1,024 a side", steps.square, 4, (walk,))
    yield Job("the same on one thread", steps.square, 4, (walk,), (), ("NumPy",), one_thread=True)
    points = uniform(40_000, 16)
    kmeans = Description((ROOT / "examples/kmeans.txtpb").read_text(), ["max_iterations", "centres", "points"])
    name = "`kmeans.txtpb`, 40,000 points, 16 features, 32 centres"
    yield Job(name, steps.lloyd, 30, (points[:32].copy(),), (points,), ("scikit-learn",), kmeans)
    yield Job("Sinkhorn, 2,000 a side", steps.sinkhorn, 50, (uniform(2000),), (uniform(2000, 2000),))
    yield Job("`A.T @ (A @ x)`, 1 M by 16", steps.power, 8, (uniform(16),), (uniform(10**6, 16),))
    yield Job("`exp`, `log1p`, `tanh` and `sin` of 1 M elements", steps.functions, 10, (uniform(10**6),))
    block = uniform(200_000, 16)
    rows = np.repeat(np.arange(len(block)), 10)
    columns = (rows + random.integers(-1000, 1000, len(rows))) % len(block)
    matrix = sparse.csr_array((np.full(len(rows), 0.1), (rows.astype(np.int32), columns.astype(np.int32))))
    yield Job("sparse times 16 columns, 2 M entries", steps.spread, 10, (block,), (matrix,), ("SciPy",))
    bodies = uniform(4000, 3), uniform(4000, 3)
    yield Job("all-pairs forces, 4,000 bodies", steps.gravity, 2, bodies, (uniform(4000),), ("Numba", "JAX"))
    weights = uniform(4 * 10**6)
    bins = random.integers(0, 256, len(weights))
    yield Job(
        "`np.bincount`, 4 M weights in 256 bins", steps.histogram, 10, (np.ones(256),), (bins, weights), ("NumPy",)
    )
