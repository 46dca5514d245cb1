"""Carries a call's arrays to the buffers that stand for them, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reprise._buffer import Buffer, is_sparse, view_of
from reprise._errors import Error
from reprise._library import check, lib
from reprise._session import Session

# Copying so little is quicker than telling the library where it is.
MOST_STAGED_BYTES = 1 << 14


class Slot:
    """A buffer. A small one has a `stage`, which all that it is given or gives goes through."""

    def __init__(self, buffer: Buffer, pattern: Sequence[Any] = ()) -> None:
        self.buffer = buffer
        self.stage = (
            np.empty(buffer._values_shape, buffer.dtype)
            if buffer.size * buffer.dtype.itemsize <= MOST_STAGED_BYTES
            else None
        )
        self._view = None if self.stage is None else view_of(self.stage)
        self._pattern = [np.array(part) for part in pattern]

    def receiver(self) -> Any:
        return np.empty(self.buffer._values_shape, self.buffer.dtype) if self.stage is None else self.stage

    def _write(self, values: Any) -> None:
        if self.stage is None:
            return self.buffer.write(values)
        self.stage[...] = values
        check(lib.reprise_buffer_write(self.buffer._as_parameter_, self._view))


def send(session: Session, slot: Slot | None, leaf: Any) -> Slot:
    """Writes an array to `slot` if it fits, and else to a new one."""
    if isinstance(leaf, (np.ndarray, np.generic)):
        if slot is None or slot.buffer.shape != leaf.shape or slot.buffer.dtype != leaf.dtype or slot.buffer.sparse:
            return Slot(session.upload(leaf))
        slot._write(leaf)
        return slot
    matrix = leaf.T if leaf.format == "csc" else leaf.tocsr()
    pattern = matrix.shape, matrix.indptr, matrix.indices
    if (
        slot is None
        or not slot.buffer.sparse
        or slot.buffer.dtype != matrix.dtype
        or not all(map(np.array_equal, pattern, slot._pattern))
    ):
        return Slot(session.upload(matrix), pattern)
    slot._write(matrix.data[: matrix.nnz])
    return slot


def _parts(leaf: Any) -> list[Any]:
    """The arrays that a leaf is made of."""
    parts = [leaf] if not is_sparse(leaf) else [*vars(leaf).values(), *getattr(leaf, "coords", ())]
    return [part for part in parts if isinstance(part, np.ndarray)]


def written_memory(name: str, position: int, leaves: Sequence[Any]) -> Any:
    """The array that a write to one of the leaves changes. No other may see that."""
    target = leaves[position]
    target = target.data[: target.nnz] if not isinstance(target, (np.ndarray, np.generic)) else target
    if not target.flags.writeable:
        raise Error(f'the function writes "{name}", which is read-only; pass a copy')
    for other, leaf in enumerate(leaves):
        if other == position or isinstance(leaf, (int, float)):
            continue
        for part in (leaf,) if type(leaf) is np.ndarray else _parts(leaf):
            if (target.base is not None or part.base is not None or target is part) and np.shares_memory(target, part):
                raise Error(
                    f'the function writes "{name}", which shares memory with another array that it uses; '
                    "pass the whole array once and slice it inside, or pass a copy"
                )
    return target
