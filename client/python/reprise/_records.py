"""What the daemon tells, as plain values."""

import ctypes
import dataclasses
import enum
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from reprise._errors import Stopped
from reprise._library import text

# In the order of their numbers.
DTYPES = [np.dtype(code) for code in ["f8", "f4", "i4", "i8", "u4", "u8", "u1", "?", "i1", "i2", "u2", "c16", "c8"]]
LOOP_MODES = ["auto", "while", "resident", "host"]


class Reason(enum.StrEnum):
    """Why a loop or a replay stopped."""

    UNFINISHED = "UNFINISHED"
    CONVERGED = "CONVERGED"
    COMPLETED = "COMPLETED"
    MAX_ITERATIONS = "MAX_ITERATIONS"
    NON_FINITE = "NON_FINITE"
    ABORTED = "ABORTED"
    CANCELLED = "CANCELLED"
    TIMED_OUT = "TIMED_OUT"


REASONS = list(Reason)


@dataclass(frozen=True)
class Sample:
    """The monitors at one check of a loop. `dropped` counts the samples lost just before it."""

    loop: str
    iteration: int
    outer_iterations: list[int]
    monitors: dict[str, float]
    dropped: int


@dataclass(frozen=True)
class Snapshot:
    """Arrays after one pass of a loop. Between two replays, `loop` is empty. snapshot["u"] is one of them."""

    arrays: dict[str, NDArray[Any]]
    loop: str
    iteration: int
    outer_iterations: list[int]
    occurrence: int
    interrupted: bool

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]


@dataclass(frozen=True)
class LoopResult:
    name: str
    mode: str
    reason: Reason
    iterations: int
    total_iterations: int
    monitors: dict[str, float]
    message: str


@dataclass
class Result:
    """`iterations` and `monitors` are those of the last outermost loop."""

    reason: Reason
    iterations: int
    monitors: dict[str, float]
    loops: list[LoopResult]
    stopped_in: str
    message: str
    summary: str
    seconds: float
    setup_seconds: float
    backend: str
    interrupted: bool
    instantiations: int
    updates: int
    revision: int
    dropped_samples: int
    checkpointed: bool
    checkpoint_error: str
    _value: Any = dataclasses.field(default=None, repr=False)

    @property
    def converged(self) -> bool:
        return self.reason is Reason.CONVERGED

    @property
    def ok(self) -> bool:
        return self.converged or self.reason is Reason.COMPLETED

    @property
    def value(self) -> Any:
        """What a `jit` function has returned. Raises Stopped if it has not."""
        if not self.ok:
            raise Stopped(self.summary, self)
        return self._value

    def loop(self, name: str) -> LoopResult:
        return {loop.name: loop for loop in self.loops}[name]

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class Declaration:
    name: str
    dtype: np.dtype[Any]
    shape: list[str]
    sparse: bool
    required: bool
    written: bool


@dataclass(frozen=True)
class Signature:
    """What a graph takes. `open` has a program's parameters that take their type from their argument."""

    name: str
    params: dict[str, float | int]
    buffers: dict[str, Declaration]
    open: list[str]
    warnings: list[str]
    returns: str


@dataclass(frozen=True)
class ExecutableInfo:
    signature: Signature
    instantiations: int
    updates: int
    interrupted: bool


@dataclass(frozen=True)
class Updated:
    """`path` is IN_PLACE or REBUILT."""

    path: str
    cause: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """A plan: for people, for Graphviz, and for programs."""

    text: str
    dot: str
    json: str

    def __repr__(self) -> str:
        return self.text


def convert(kind: Any, record: Any, **given: object) -> Any:
    """The dataclass `kind`, with what is not given from the struct's fields of the same names."""
    for field in dataclasses.fields(kind):
        if field.name == "monitors":
            given["monitors"] = {text(each.name): each.value for each in record.monitors[: record.monitor_count]}
        elif field.name not in given and not field.name.startswith("_"):
            value = getattr(record, field.name)
            given[field.name] = (
                text(value)
                if field.type is str
                else REASONS[value]
                if field.type is Reason
                else cast(Any, field.type)(value)
            )
    return kind(**given)


def to_sample(record: Any) -> Sample:
    sample: Sample = convert(Sample, record, outer_iterations=record.outer_iterations[: record.outer_count])
    return sample


def to_snapshot(record: Any) -> Snapshot:
    arrays = {}
    for each in (pointer[0] for pointer in record.arrays[: record.array_count]):
        array = arrays[text(each.name)] = np.empty(each.shape[: each.rank], DTYPES[each.type])
        ctypes.memmove(array.ctypes.data, each.data, array.nbytes)
    outer = record.outer_iterations[: record.outer_count]
    snapshot: Snapshot = convert(Snapshot, record, arrays=arrays, outer_iterations=outer)
    return snapshot


def to_result(record: Any) -> Result:
    loops = [convert(LoopResult, loop[0], mode=LOOP_MODES[loop[0].mode]) for loop in record.loops[: record.loop_count]]
    result: Result = convert(Result, record, loops=loops)
    return result


def to_signature(record: Any) -> Signature:
    params = [param[0] for param in record.params[: record.param_count]]
    buffers = [
        convert(
            Declaration,
            buffer[0],
            dtype=DTYPES[buffer[0].type],
            shape=list(map(text, buffer[0].shape[: buffer[0].rank])),
        )
        for buffer in record.buffers[: record.buffer_count]
    ]
    return Signature(
        text(record.name),
        {text(param.name): param.i64 if param.type else param.f64 for param in params},
        {buffer.name: buffer for buffer in buffers},
        list(map(text, record.open[: record.open_count])),
        list(map(text, record.warnings[: record.warning_count])),
        text(record.returns),
    )
