"""The operators of what is no number and no array."""

import _complex
import _core
import _making
import _products
import _sparse
from _core import Value


def is_float(x: Value) -> Value:
    """Or complex."""
    return _core.name_of(_core.result_type(x))[0] in ("f", "c")


def is_number(x: Value) -> Value:
    return _core.kind(x) in ("int", "float", "scalar", "bool", "complex")


def _is_numeric(x: Value) -> Value:
    return is_number(x) or _core.kind(x) in ("array", "selection")


def record(**fields: Value) -> Value:
    return _core.make("record", _core.parts(fields))


def make_range(tag: Value, start: Value, stop: Value, step: Value) -> Value:
    bounds = (0, start, step) if stop is None else (start, stop, step)
    for bound in bounds:
        if _core.kind(bound) not in ("int", "bool", "scalar", "array") or is_float(bound):
            raise TypeError("a range needs integers, not ", bound, "; use // or int()")
    return _core.make(tag, [int(bound) for bound in bounds])


def only_element(x: Value) -> Value:
    if _core.kind(x) != "array":
        raise TypeError("a number is needed, not ", x)
    if x.size != 1:
        raise ValueError("a single number is needed, not ", x, "; index it, or reduce it with .any(), .all() or .max()")
    return x[(0,) * x.ndim]


def truth(x: Value) -> Value:
    if x is None:
        return False
    kind = _core.kind(x)
    if kind == "tuple" or kind == "list" or kind == "dict" or kind == "text":
        return _core.count(x) != 0
    if kind == "complex" or kind == "scalar":
        return x != 0
    if kind == "range":
        return len(x) != 0
    if kind == "array" or kind == "selection" or kind == "sparse":
        return only_element(x)
    return True


def construct(dtype: Value, x: Value = 0, imag: Value = None) -> Value:
    """`float(x)` or `np.float32(x)`."""
    if imag is not None and not _core.has_complex(dtype):
        raise TypeError("it takes one argument")
    if dtype is complex:
        x = x if is_number(x) else only_element(x)
        (a, b), (c, d) = _complex.halves(x), _complex.halves(0.0 if imag is None else imag)
        return _complex.pair(
            float(a) - float(d),
            float(b) + float(c) if _core.has_complex(x) and imag is not None else float(b if imag is None else c),
        )
    if imag is not None:
        x = complex(x, imag)
    if dtype is bool:
        return not (not x)
    if dtype is float and _core.kind(x) == "text" and x in ("inf", "+inf", "-inf", "nan"):
        return _making.nan if x == "nan" else -_making.inf if x == "-inf" else _making.inf
    if dtype is int or dtype is float:
        return _core.as_python(x if is_number(x) else only_element(x), dtype)
    return _core.cast(x, dtype) if is_number(x) else _making.asarray(x, dtype)


def unary(sign: Value, a: Value) -> Value:
    if _core.kind(a) == "sparse" and sign != "~":
        return a * (-1 if sign == "-" else 1)
    if _is_numeric(a) and sign != "~":
        return _core.operate("Negate", a) if sign == "-" else _complex.pair(*[+half for half in _core.parts(a)])
    raise TypeError('"', sign, '" cannot be applied to ', a)


def equal(a: Value, b: Value) -> Value:
    kind, other = _core.kind(a), _core.kind(b)
    if kind == "type" or other == "type":
        return _making.known_type(a) is _making.known_type(b)
    if kind != other:
        return False
    if kind == "tuple" or kind == "list":
        if len(a) != len(b):
            return False
        same = True
        for k in tuple(range(len(a))):
            same = same and bool(a[k] == b[k])
        return same
    if kind in ("dict", "range", "slice", "sparse", "record"):
        raise TypeError("a program cannot compare ", a, " with another")
    return _core.identical(a, b)


def contains(items: Value, item: Value) -> Value:
    kind = _core.kind(items)
    if kind == "dict":
        return _core.has_key(items, item)
    if kind == "array":
        return (items == item).any()
    if kind == "text":
        return len(items.split(item)) > 1
    found = False
    for other in items:
        found = found or bool(other == item)
    return found


def _compare(sign: Value, a: Value, b: Value) -> Value:
    return a < b if sign == "<" else a <= b if sign == "<=" else a > b if sign == ">" else a >= b


def binary(sign: Value, a: Value, b: Value) -> Value:
    kind, other = _core.kind(a), _core.kind(b)
    if kind == "sparse" or other == "sparse":
        return _sparse.binary(sign, a, b)
    if sign == "@":
        return _products.matmul(a, b)
    if _core.has_complex(a, b) and all(
        _is_numeric(x) or (_core.kind(x) in ("tuple", "list") and _core.kind(y) == "array") for x, y in ((a, b), (b, a))
    ):
        return _complex.operator(sign, a, b)
    if sign == "==" or sign == "!=":
        if "range" in (kind, other) and "array" in (kind, other):
            raise TypeError("make the range an array first, with np.arange")
        if "scalar" in (kind, other) and (kind in ("tuple", "list") or other in ("tuple", "list")):
            a, b = _making.asarray(a), _making.asarray(b)
            return a == b if sign == "==" else a != b
        return equal(a, b) == (sign == "==")
    if sign == "+" and kind == other and kind in ("tuple", "list"):
        return _core.make(kind, (*a, *b))
    if sign == "*" and kind in ("int", "bool") and other in ("tuple", "list"):
        return b * a
    if sign == "*" and kind in ("tuple", "list") and other in ("int", "bool"):
        return _core.make(kind, [item for _ in range(b) for item in a])
    if kind == "text" and sign == "%":
        return _core.formatted(a)
    if kind == "text" and other == "text" and sign == "+":
        return _core.join((a, b))
    if kind == "text" and other == "text" and sign in ("<", "<=", ">", ">="):
        return _compare(sign, _core.compare_texts(a, b), 0)
    raise TypeError('"', sign, '" cannot be applied to ', a, " and ", b, "; for a list of numbers, write np.array(...)")


def subscripted(x: Value, index: Value) -> Value:
    kind = _core.kind(x)
    if kind == "record":
        return x.__getitem__(index)
    if kind == "sparse":
        raise TypeError("a sparse matrix cannot be indexed; use its indptr, indices and data")
    if kind == "selection":
        raise TypeError("only a replay knows which elements x[mask] has, so a subscript of it must start with `:`")
    if kind != "range":
        raise TypeError(x, " cannot be indexed")
    start, _, step = _core.parts(x)
    count = len(x)
    if _core.kind(index) != "slice":
        if not _core.identical(_core.extreme(False, index, 0), 0):
            index = index + count if index < 0 else index
            _core.require(index >= 0, "the index is outside the range")
        if not _core.identical(_core.extreme(False, index + 1, count), index + 1):
            _core.require(index < count, "the index is outside the range")
        return start + index * step
    if not _core.identical(index, slice(None, None, -1)):
        return tuple(x)[index]
    return range(start + (count - 1) * step, start - step, -step)
