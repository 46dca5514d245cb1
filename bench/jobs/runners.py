"""How Reprise and each peer run a job. The data is in place, and the code compiled, before the clock starts."""

import contextlib
import dataclasses
import importlib
import os
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import reprise
from catalogue import Job, sparse
from steps import State

# Without these, JAX asks the host after every pass whether to go on.
DEVICE_LOOP = "--xla_gpu_enable_command_buffer=FUSION,CUBLAS,CONDITIONAL,WHILE --xla_gpu_graph_min_graph_size=1"


@dataclasses.dataclass
class Runner:
    start: Callable[[], State]  # a fresh state
    run: Callable[[State], State]  # returns once the last state is ready
    fetch: Callable[[Any], Any] = np.asarray


def repeat(step: Any, count: int, state: State, data: State) -> State:
    for _ in range(count):
        state = step(*state, *data)
    return state


def repeat_in_place(step: Any, count: int, state: State, data: State) -> None:
    for part, last in zip(state, repeat(step, count, state, data)):
        part[...] = last


def with_arrays_of(module: Any, step: Any) -> Any:
    return types.FunctionType(step.__code__, step.__globals__ | {"np": module})


def copies(job: Job) -> Callable[[], State]:
    return lambda: tuple(part.copy() for part in job.state)


@contextlib.contextmanager
def threads_of(job: Job) -> Iterator[None]:
    """A daemon that starts in here has one thread too, if the job says so."""
    if not job.one_thread:
        yield
        return
    processors = os.sched_getaffinity(0)
    with importlib.import_module("threadpoolctl").threadpool_limits(1):
        os.sched_setaffinity(0, {min(processors)})
        try:
            yield
        finally:
            os.sched_setaffinity(0, processors)


def in_reprise(job: Job, session: reprise.Session) -> Runner:
    state, data = (tuple(map(session.upload, arrays)) for arrays in (job.state, job.data))
    fast = reprise.jit(repeat_in_place, session=session)
    described = job.description and session.load(job.description.text).instantiate(
        dict(zip(job.description.names, (job.count, *state, *data)))
    )

    def start() -> State:
        for buffer, part in zip(state, job.state):
            buffer.write(part)
        session.synchronize()
        return state

    def run(state: State) -> State:
        described.replay() if described else fast(job.step, job.count, state, data)
        return state

    return Runner(start, run, lambda buffer: buffer.read())


def in_numpy(job: Job) -> Runner:
    return Runner(copies(job), lambda state: repeat(job.step, job.count, state, job.data))


def in_numba(job: Job) -> Runner:
    loops = importlib.import_module("loops")
    fast = loops.numba.njit(getattr(loops, job.step.__name__), parallel=True, fastmath=True)
    return Runner(copies(job), lambda state: fast(job.count, *state, *job.data))


def in_scikit_learn(job: Job) -> Runner:
    means = importlib.import_module("sklearn.cluster").KMeans

    def run(state: State) -> State:
        return (
            means(len(state[0]), init=state[0], n_init=1, max_iter=job.count, tol=0).fit(*job.data).cluster_centers_,
        )

    return Runner(copies(job), run)


def in_jax(job: Job, platform: str = "cpu") -> Runner:
    os.environ.setdefault("XLA_FLAGS", DEVICE_LOOP)
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    arrays = types.SimpleNamespace(**vars(jax.numpy))
    arrays.bincount = lambda bins, weights, minlength: jax.numpy.bincount(bins, weights, length=minlength)
    step = with_arrays_of(arrays, job.step)
    fast = jax.jit(lambda state, data: jax.lax.fori_loop(0, job.count, lambda _, now: step(*now, *data), state))
    try:
        device = jax.devices(platform)[0]
    except RuntimeError as error:
        raise ModuleNotFoundError(str(error)) from error
    rows = importlib.import_module("jax.experimental.sparse").BCSR
    data = jax.device_put(
        [rows.from_scipy_sparse(part) if sparse.issparse(part) else part for part in job.data], device
    )
    return Runner(
        lambda: jax.block_until_ready(jax.device_put(job.state, device)),
        lambda state: jax.block_until_ready(fast(state, data)),
    )


def in_cupy(job: Job) -> Runner:
    cupy = importlib.import_module("cupy")
    rows = importlib.import_module("cupyx.scipy.sparse").csr_matrix
    step = with_arrays_of(cupy, job.step)
    data = tuple(rows(sparse.csr_matrix(part)) if sparse.issparse(part) else cupy.asarray(part) for part in job.data)

    def ready(state: State) -> State:
        cupy.cuda.Device().synchronize()
        return state

    return Runner(
        lambda: ready(tuple(map(cupy.asarray, job.state))),
        lambda state: ready(repeat(step, job.count, state, data)),
        cupy.asnumpy,
    )


# Each raises ModuleNotFoundError if it is not installed.
ON_CPU: dict[str, Callable[[Job], Runner]] = {
    "NumPy": in_numpy,
    "SciPy": in_numpy,
    "Numba": in_numba,
    "JAX": in_jax,
    "scikit-learn": in_scikit_learn,
}
ON_GPU: dict[str, Callable[[Job], Runner]] = {"JAX": lambda job: in_jax(job, "gpu"), "CuPy": in_cupy}
