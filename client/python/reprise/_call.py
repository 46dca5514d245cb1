"""An executable that serves the calls of a `jit` function."""

import contextlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from reprise import _records
from reprise._buffer import Buffer
from reprise._errors import Error
from reprise._graph import Executable
from reprise._options import ReplayOptions
from reprise._records import REASONS, Explanation, Reason, Result
from reprise._replay import Replay
from reprise._session import Session
from reprise._transfer import Slot, send, written_memory

_FINE = REASONS.index(Reason.CONVERGED), REASONS.index(Reason.COMPLETED)
_NUMBERS = {"bool": bool, "int": int, "float": float, "complex": complex}


def _whole(record: Any) -> tuple[int, Result | None]:
    return record.revision, _records.to_result(record)


def _if_stopped(record: Any) -> tuple[int, Result | None]:
    return (record.revision, None) if record.reason in _FINE else _whole(record)


def _value(form: Any, arrays: dict[str, Any]) -> Any:
    """server/compiler/python/results.h describes `form`."""
    if not isinstance(form, dict):
        return form
    if "buffer" in form:
        array, kind = arrays[form["buffer"]], form["kind"]
        if kind != "array":
            return array[()] if kind == "scalar" else _NUMBERS[kind](array)
        return array[tuple(slice(int(arrays[name])) for name in form["lengths"])].copy() if "lengths" in form else array
    if "if" in form:
        return _value(form["then"] if arrays[form["if"]] else form.get("else"), arrays)
    ((kind, parts),) = form.items()
    items = [_value(part, arrays) for part in parts]
    return tuple(items) if kind == "tuple" else items if kind == "list" else dict(items)


class Call:
    """Its session's turn must be held. It is given a Link's leaves, and then its literals."""

    def __init__(self, session: Session, graph: str, names: Sequence[str], loop_mode: str | None) -> None:
        self.session = session
        self._graph = session.load(graph, "json")
        self._names = names
        self._loop_mode = loop_mode
        self._executable: Executable | None = None
        self._bound: dict[str, Any] = {}  # what the executable has
        self._slots: dict[str, Slot] = {}
        self._revision = 0
        self._written: list[tuple[int, str]] = []
        self._results: dict[str, Slot] = {}
        self._returns: Any = None
        self._returns_arguments = False
        self._replay: Replay | None = None  # the last, if it had no options and read only into stages

    def _send(self, leaves: Sequence[Any]) -> dict[str, Any]:
        """Returns the arguments that differ from the executable's."""
        changed = {}
        for name, leaf in zip(self._names, leaves):
            if isinstance(leaf, np.generic) and leaf.dtype != np.uint64:
                leaf = leaf.item()
            if type(leaf) not in (int, float, bool, Buffer):
                slot = send(self.session, self._slots.get(name), leaf)
                if slot is not self._slots.get(name):
                    self._slots[name], self._replay = slot, None
                leaf = slot.buffer
            # Zeros may differ in sign.
            if self._bound.get(name) != leaf or (type(leaf) is float and not leaf):
                changed[name] = leaf
        return changed

    def _learn(self, executable: Executable) -> None:
        buffers = (signature := executable.describe().signature).buffers
        self._written = [
            (k, name) for k, name in enumerate(self._names) if name in self._slots and buffers[name].written
        ]
        self._results = {name: Slot(executable.buffer(name)) for name in buffers if name not in self._names}
        self._returns = json.loads(signature.returns)
        self._returns_arguments = any(f'"{name}"' in signature.returns for name in self._names)
        self._replay = None

    def _reads(self, leaves: Sequence[Any], copies: list[tuple[Any, Any]]) -> list[tuple[Buffer, Any]]:
        """What to read into which array, with the results first. It adds what to copy afterwards."""
        reads = [(slot.buffer, slot.receiver()) for slot in self._results.values()]
        for k, name in self._written:
            slot, target = self._slots[name], written_memory(name, k, leaves)
            if slot.stage is not None or not target.flags.c_contiguous or target.dtype != slot.buffer.dtype:
                copies.append((target, target := slot.receiver()))
            reads.append((slot.buffer, target))
        return reads

    def _start(self, executable: Executable, reads: list[tuple[Buffer, Any]], options: ReplayOptions) -> Replay:
        replay = Replay(executable, reads, options)
        slots = [*self._results.values(), *[self._slots[name] for _, name in self._written]]
        if not options and all(slot.stage is not None for slot in slots):
            self._replay = replay
        return replay

    def explain(self, leaves: Sequence[Any]) -> Explanation:
        return self._graph.explain(self._bound | self._send(leaves), loop_mode=self._loop_mode)

    def run(self, leaves: Sequence[Any], whole: bool, options: ReplayOptions) -> tuple[Any, Result | None]:
        """The value, and the result if it is wanted `whole` or the replay has stopped."""
        copies: list[tuple[Any, Any]] = []
        reads: Sequence[tuple[Buffer, Any]]
        replay = None
        try:
            changed = self._send(leaves)
            if self._executable is None:
                self._learn(executable := self._graph.instantiate(changed, loop_mode=self._loop_mode))
                self._executable = executable
            elif changed:
                self._executable._update_plainly(changed)
            self._bound |= changed
            outcome = _whole if whole else _if_stopped
            if self._replay is None or options:
                reads = self._reads(leaves, copies)
                revision, result = (replay := self._start(self._executable, reads, options))._wait(outcome)
            else:
                reads = self._replay._reads
                for k, name in self._written:
                    copies.append((written_memory(name, k, leaves), self._slots[name].stage))
                revision, result = (replay := self._replay)._again(outcome)
        except BaseException:
            # Some commands may have been skipped.
            self._bound, self._replay = {}, None
            with contextlib.suppress(Error):
                self.session.synchronize()
                # After Ctrl-C, the large arrays have their last whole iterate, and so must the others.
                if replay and not replay.wait().interrupted:
                    for target, array in copies:
                        target[...] = array
            raise
        if result is not None and result.interrupted:
            return None, result
        if revision != self._revision:
            # New arguments have changed what the program writes, or the sizes of its results.
            self._learn(self._executable)
            self._revision = revision
            reads = self._reads(leaves, copies)
            for buffer, array in reads:
                buffer.read(array)
        for target, array in copies:
            target[...] = array
        if self._returns is None or (result is not None and not result.ok):
            return None, result
        arrays = dict(zip(self._names, leaves)) if self._returns_arguments else {}
        for k, (name, slot) in enumerate(self._results.items()):
            arrays[name] = reads[k][1] if slot.stage is None else slot.stage.copy()
        return _value(self._returns, arrays), result
