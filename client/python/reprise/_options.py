"""The options of a replay, as the library takes them."""

import ctypes
import itertools
import os
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypedDict

from reprise import _records, _structs
from reprise._errors import Error
from reprise._progress import ProgressLine
from reprise._records import Sample, Snapshot


class ReplayOptions(TypedDict, total=False):
    """Times are in seconds. docs/long_runs.md has the last seven."""

    on_progress: Callable[[Sample], object] | None
    timeout: float | None
    progress: bool
    on_snapshot: Callable[[Snapshot], object] | None
    snapshot: str | Sequence[str]
    snapshot_every: int
    snapshot_loop: str | None
    checkpoint: str | os.PathLike[str] | None
    checkpoint_every: float | None
    resume: str | os.PathLike[str] | None


NAMES = frozenset(ReplayOptions.__annotations__)


def to_names(names: str | Sequence[str]) -> Any:
    listed = [names] if isinstance(names, str) else list(names)
    return (ctypes.c_char_p * len(listed))(*[name.encode() for name in listed])


def _deliver(take: Callable[[Any], object], raised: list[BaseException]) -> Generator[bool, Any, None]:
    """Is sent each record, and yields whether to cancel. A function could get Ctrl-C before it has entered its `try`."""
    try:
        for _ in itertools.count():
            record = (yield False)[0]
            if not raised:
                take(record)
    except GeneratorExit:
        return
    except BaseException as error:  # noqa: BLE001 - It cannot pass through C, so wait_for raises it.
        raised.append(error)
    while True:
        yield True


def _callback(kind: Any, take: Callable[[Any], object], raised: list[BaseException]) -> Any:
    delivery = _deliver(take, raised)
    next(delivery)
    return kind(delivery.send)


def _seconds(name: str, value: float | None) -> float:
    if value is not None and not value > 0:
        raise Error(f"the {name} is {value} seconds; give a positive one, or None for no limit")
    return value or 0


def fill(struct: Any, given: ReplayOptions, line: ProgressLine | None, raised: list[BaseException]) -> None:
    """What a callback raises goes to `raised`."""
    if unknown := given.keys() - NAMES:
        raise TypeError(f"a replay has no option {min(unknown)!r}")
    struct.timeout_seconds = _seconds("timeout", given.get("timeout"))
    struct.checkpoint_seconds = _seconds("time between checkpoints", given.get("checkpoint_every"))
    struct.checkpoint = os.fsencode(given.get("checkpoint") or "")
    struct.resume = os.fsencode(given.get("resume") or "")
    struct.snapshot_names = names = to_names(given.get("snapshot", ()))
    struct.snapshot_count = len(names)
    struct.snapshot_every = given.get("snapshot_every", 1)
    struct.snapshot_loop = (given.get("snapshot_loop") or "").encode()
    on_progress, on_snapshot = given.get("on_progress"), given.get("on_snapshot")

    def take_sample(record: Any) -> None:
        sample = _records.to_sample(record)
        if line:
            line.sample = sample
        if on_progress:
            on_progress(sample)

    if on_progress or line:
        struct.on_progress = _callback(_structs.OnProgress, take_sample, raised)
    if on_snapshot:
        struct.on_snapshot = _callback(
            _structs.OnSnapshot, lambda record: on_snapshot(_records.to_snapshot(record)), raised
        )
