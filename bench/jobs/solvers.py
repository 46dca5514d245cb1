"""Times whole solves beside their peers, and prints Markdown. See docs/performance.md."""

import argparse
import dataclasses
import importlib
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import reprise
import systems

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RTOL = 1e-8

# Sets a solver up for a matrix. What it gives solves for a right-hand side, and gives the iterations and x.
Solver = Callable[[Any, Any], Callable[[Any], tuple[int, Any]]]


def in_reprise(session: reprise.Session, example: str) -> Solver:
    graph = session.load_file(EXAMPLES / example)

    def set_up(A: Any, null_space: Any) -> Callable[[Any], tuple[int, Any]]:
        more = {"motions": null_space} if "motions" in graph.signature.buffers else {}
        executable = graph.instantiate({"A": A, "b": 0, "x": 0, **more})
        b, x = executable.buffer("b"), executable.buffer("x")

        def solve(side: Any) -> tuple[int, Any]:
            b.write(side)
            executable.update({"x": 0})
            return executable.replay().iterations, x.read()

        return solve

    return set_up


def in_petsc(kind: str) -> Solver:
    def set_up(A: Any, null_space: Any) -> Callable[[Any], tuple[int, Any]]:
        petsc = importlib.import_module("petsc4py.PETSc")
        block = 1 if null_space is None else 2
        matrix = petsc.Mat().createAIJWithArrays(A.shape, (A.indptr, A.indices, A.data), bsize=block)
        if null_space is not None:
            columns = [petsc.Vec().createWithArray(column.copy()) for column in np.linalg.qr(null_space)[0].T]
            matrix.setNearNullSpace(petsc.NullSpace().create(vectors=columns))
        solver = petsc.KSP().create()
        solver.setOperators(matrix)
        solver.setType("cg")
        solver.setNormType(petsc.KSP.NormType.UNPRECONDITIONED)
        solver.setTolerances(rtol=RTOL, max_it=100_000)
        solver.getPC().setType(kind)
        solver.setUp()

        def solve(side: Any) -> tuple[int, Any]:
            x = np.zeros_like(side)
            solver.solve(petsc.Vec().createWithArray(side), petsc.Vec().createWithArray(x))
            return solver.getIterationNumber(), x

        return solve

    return set_up


def in_pyamg(A: Any, null_space: Any) -> Callable[[Any], tuple[int, Any]]:
    matrix = systems.sparse.csr_matrix(A) if null_space is None else systems.sparse.bsr_matrix(A, blocksize=(2, 2))
    levels = importlib.import_module("pyamg").smoothed_aggregation_solver(matrix, null_space)

    def solve(side: Any) -> tuple[int, Any]:
        residuals: list[float] = []
        x = levels.solve(side, tol=RTOL, maxiter=10_000, accel="cg", residuals=residuals)
        return len(residuals) - 1, x

    return solve


def in_cupy(A: Any, _: Any) -> Callable[[Any], tuple[int, Any]]:
    cupy, sparse = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.sparse")
    matrix = sparse.csr_matrix(systems.sparse.csr_matrix(A))
    cg, jacobi = importlib.import_module("cupyx.scipy.sparse.linalg").cg, sparse.diags(1 / matrix.diagonal())

    def solve(side: Any) -> tuple[int, Any]:
        passes: list[None] = []
        x, _ = cg(matrix, cupy.asarray(side), rtol=RTOL, M=jacobi, callback=lambda _: passes.append(None))
        return len(passes), cupy.asnumpy(x)

    return solve


@dataclasses.dataclass
class Timing:
    whole: float  # with the set-up
    further: float
    iterations: int


def measure(solver: Solver, operands: tuple[Any, Any], A: Any, b: Any) -> Timing:
    start = time.perf_counter()
    solve = solver(*operands)
    iterations, x = solve(b)
    middle = time.perf_counter()
    solve(b)
    end = time.perf_counter()
    assert np.linalg.norm(b - A @ x) <= 2 * RTOL * np.linalg.norm(b)
    return Timing(middle - start, end - middle, iterations)


def rows(name: str, A: Any, null_space: Any, session: reprise.Session, rounds: int) -> None:
    b, uploaded = np.random.default_rng(0).random(A.shape[0]), session.upload(A)
    examples = ["amg_cg.py" if null_space is None else "elasticity.py", "ilu_cg.py", "pcg.txtpb"]
    ways = {f"`{example}`": in_reprise(session, example) for example in examples}
    ours = list(ways)
    on_cpu = {f"PETSc, {kind}": in_petsc(kind) for kind in ["hypre", "gamg", "icc"]} | {"PyAMG": in_pyamg}
    ways |= {"CuPy": in_cupy} if session.backend == "cuda" else on_cpu
    for way in ours:
        ways[way](uploaded, null_space)  # This compiles.
    timings: dict[str, list[Timing]] = {}
    for _ in range(rounds):
        # What has taken twice as long as the best of its side does not run again.
        for side in [ours, [way for way in ways if way not in ours]]:
            first = [timings[way][0] for way in side if way in timings]
            for way in side:
                if first and (
                    way not in timings
                    or all(
                        getattr(timings[way][0], key) > 2 * min(getattr(each, key) for each in first)
                        for key in ["whole", "further"]
                    )
                ):
                    continue
                try:
                    timing = measure(ways[way], (uploaded if way in ours else A, null_space), A, b)
                except ModuleNotFoundError:
                    continue
                timings.setdefault(way, []).append(timing)
    for way in ways:
        figures = "not installed | |"
        if way in timings:
            whole, further = (
                statistics.median(getattr(each, key) for each in timings[way]) for key in ["whole", "further"]
            )
            figures = f"{timings[way][0].iterations} | {whole:.3g} | {further:.3g}"
        print(f"| {name} | {way} | {figures} |", flush=True)
        name = ""


def hierarchy_rows(sides: list[int]) -> None:
    print(
        "\n| 2-D Poisson's side | iterations | first call, s | memory over `pcg.txtpb`'s, in matrices |\n|--:|--:|--:|--:|"
    )
    for side in sides:
        A = systems.poisson(side, 2)
        with (
            tempfile.TemporaryDirectory() as cache,
            mock.patch.dict(os.environ, REPRISE_CACHE_DIR=cache),
            reprise.Session() as session,
        ):
            arguments, used = {"A": session.upload(A), "b": np.random.default_rng(0).random(side**2)}, []
            for example in ["pcg.txtpb", "amg_cg.py"]:
                start = time.perf_counter()
                executable = session.load_file(EXAMPLES / example).instantiate(arguments)
                seconds = time.perf_counter() - start
                used.append(reprise.status(session.address).device_bytes)
                if example == "pcg.txtpb":
                    executable.destroy()
            matrices = (used[1] - used[0]) / (12 * A.nnz + 4 * side**2)
            print(f"| {side:,} | {executable.replay().iterations} | {seconds:.2g} | {matrices:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="small sizes, which check the answers but give no useful figure"
    )
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="auto")
    options = parser.parse_args()
    print("| problem | solver | iterations | seconds | a further solve |\n|---|---|--:|--:|--:|")
    with reprise.Session(backend=options.backend) as session:
        large = [("3-D Poisson", 256, systems.SYSTEMS[2][2])] if session.backend == "cuda" else []
        for name, side, make in systems.SYSTEMS[3:] if options.quick else systems.SYSTEMS + large:
            side = 8 if options.quick else side
            null_space = systems.rigid_motions(side) if make is systems.elasticity else None
            rows(f"{name}, {side:,} a side", make(side), null_space, session, 1 if options.quick else 3)
    hierarchy_rows([] if options.quick else [128, 512, 2048])


if __name__ == "__main__":
    main()
