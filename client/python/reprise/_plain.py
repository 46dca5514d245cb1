"""What the names that programs import mean under plain Python."""

import math
from collections.abc import Callable, Iterator, Mapping

from reprise._errors import Stopped

prange = range


class _Annotation:
    """`F64["n", 3]` is an array, and `F64[()]` a scalar buffer. Plain Python ignores them."""

    def __getitem__(self, shape: object) -> "_Annotation":
        return self


C128 = C64 = F64 = F32 = I64 = I32 = I16 = I8 = U64 = U32 = U16 = U8 = Bool = Sparse = _Annotation()


class iterate:
    """A `loop` node. Before each pass it stops for the first reason that holds.

    Reprise also stops with NON_FINITE when a comparison in `until` or `abort_if` meets NaN or an
    infinity. Plain Python cannot see that, so it runs on to the cap.
    """

    def __init__(
        self,
        max_iterations: int,
        until: Callable[[], object] | None = None,
        abort_if: Callable[[], object] | None = None,
        monitors: Mapping[str, Callable[[], float]] | None = None,
        min_iterations: int = 0,
        may_fail: bool = False,
        name: str = "",
    ) -> None:
        self.max_iterations, self.min_iterations = max_iterations, min_iterations
        self.until, self.abort_if, self.monitors = until, abort_if, monitors or {}
        self.may_fail, self.name = may_fail, name
        self.iterations, self.converged = 0, False

    def __iter__(self) -> Iterator[int]:
        self.iterations, self.converged = 0, False
        while not (reason := self._reason()):
            yield self.iterations
            self.iterations += 1
        if reason in ("CONVERGED", "COMPLETED") and any(math.isnan(m()) for m in self.monitors.values()):
            reason = "NON_FINITE"
        self.converged = reason == "CONVERGED"
        if reason not in ("CONVERGED", "COMPLETED") and not self.may_fail:
            raise Stopped(f"{reason} in loop {self.name!r} after {self.iterations} iterations")

    def _reason(self) -> str:
        if self.iterations < self.min_iterations:
            return ""
        if self.until and self.until():
            return "CONVERGED"
        if self.abort_if and self.abort_if():
            return "ABORTED"
        if self.iterations < self.max_iterations:
            return ""
        return "MAX_ITERATIONS" if self.until else "COMPLETED"
