"""What the set-ups of server/ops/preconditioners give to reprise.linalg."""

import _core
import _making
import _objects
from _core import Value


def _ask(kind: Value, a: Value, dense: Value) -> Value:
    if _core.kind(a) != "sparse":
        raise TypeError(kind, " needs a sparse matrix, not ", a)
    (factor, matrix, transposed, conjugated), *others = _core.parts(a)[1]
    if others or conjugated or not _core.identical(factor, 1):
        raise TypeError("the set-up of ", kind, " runs before the replay, so its matrix must be passed in as it is")
    if a.shape[0] != a.shape[1]:
        raise ValueError(kind, " needs a square matrix")
    return _core.set_up(kind, matrix, transposed, dense) + "."


def incomplete_factors(kind: Value, a: Value) -> Value:
    """A is about (I + lower) @ diag(1 / inverse) @ (I + upper). Each triangle has its `rows`, in a safe order.

    If it has `beside`, that has the entries next to the diagonal, and its matrix lacks them.
    """
    name, n = _ask(kind, a, None), a.shape[0]
    dtype = _core.result_type(a.dtype, _making.float64)

    def by_levels(side: Value) -> Value:
        count = _core.set_up_number(name + side + ".levels", 2)
        starts = _core.set_up_array(name + side + ".starts", _making.int32, (count + 1,), False)
        order = _core.set_up_array(name + side + ".order", _making.int32, (n,), False)
        return (
            order[k]
            for level in range(count)
            for k in _core.make("independent", (int(starts[level]), int(starts[level + 1]), 1))
        )

    def triangle(side: Value, in_order: Value) -> Value:
        matrix = _core.set_up_array(name + side, dtype, (n, n), True)
        if _core.set_up_number(name + "by_levels", 0):
            return _objects.record(matrix=matrix, rows=lambda: by_levels(side), beside=None)
        beside = _core.set_up_array(name + side + ".beside", dtype, (n,), False)
        return _objects.record(matrix=matrix, rows=lambda: in_order, beside=beside)

    return _objects.record(
        finite=_core.set_up_number(name + "finite", 1) != 0,
        inverse=_core.set_up_array(name + "inverse", dtype, (n,), False),
        lower=triangle("lower", range(n)),
        upper=triangle("upper", range(n - 1, -1, -1)),
    )


def hierarchy(a: Value, near_null_space: Value) -> Value:
    """The finest level. One that is solved directly has an `inverse`; any other a `scale`, and perhaps a `coarser`."""
    if _core.has_complex(a.dtype):
        raise TypeError("amg needs a real matrix")
    name = _ask("amg", a, near_null_space)
    depth = _core.constant(_core.set_up_number(name + "depth", 0), "the depth")

    def level(number: Value, matrix: Value) -> Value:
        n, digits = matrix.shape[0], ("0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11")[number]

        def part(label: Value, dtype: Value, *shape: Value) -> Value:
            return _core.set_up_array(name + label + digits, dtype, shape, len(shape) == 2)

        fields = dict(A=matrix, inverse=None, coarser=None, finite=_core.set_up_number(name + "finite", 1) != 0)
        if number == depth and _core.set_up_number(name + "direct", 0):
            fields["inverse"] = _core.set_up_array(name + "inverse", _making.float64, (n, n), False)
        else:
            fields["scale"] = part("scale", _making.float64, n)
        if number < depth:
            size = _core.set_up_number(name + "size" + digits, 2)
            fields["P"], fields["R"] = part("P", _making.float32, n, size), part("R", _making.float32, size, n)
            fields["coarser"] = level(number + 1, part("coarse", _making.float64, size, size))
        return _objects.record(**fields)

    return level(0, a)
