"""What `import reprise` gives."""

import _core
import _generator
import _objects
from _core import Value

# The compiler reads the entry's annotations itself.
C128 = C64 = F64 = F32 = I64 = I32 = I16 = I8 = U64 = U32 = U16 = U8 = Bool = Sparse = _core.make(
    "record", (("__getitem__", lambda shape: None),)
)


Random = _generator.seeded


def jit(function: Value = None, **options: Value) -> Value:
    return jit if function is None else function


def prange(start: Value, stop: Value = None, step: Value = 1) -> Value:
    return _objects.make_range("prange", start, stop, step)


def iterate(
    max_iterations: Value,
    until: Value = None,
    abort_if: Value = None,
    monitors: Value = None,
    min_iterations: Value = 0,
    may_fail: Value = False,
    name: Value = "",
) -> Value:
    fields = dict(
        max_iterations=max_iterations,
        until=until,
        abort_if=abort_if,
        monitors=monitors or {},
        min_iterations=min_iterations,
        may_fail=may_fail,
        name=name,
        iterations=0,
        converged=False,
    )
    return _core.make("iterate", fields.items())
