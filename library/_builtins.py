"""Python's built-in names."""

import _core
import _making
import _objects
import _reductions
import _ufuncs
from _core import Value

bool = _core.type_named("bool", True)
int = _core.type_named("int64", True)
float = _core.type_named("float64", True)
complex = _core.type_named("complex128", True)
Ellipsis = ...


def tuple(items: Value = ()) -> Value:
    return _core.make("tuple", items)


def list(items: Value = ()) -> Value:
    return _core.make("list", items)


def dict(entries: Value = (), **more: Value) -> Value:
    return _core.make("dict", (*(_core.parts(entries) if _core.kind(entries) == "dict" else entries), *more.items()))


def str(x: Value = "") -> Value:
    return x if _core.identical(_core.kind(x), "text") else _core.formatted(x)


def print(*values: Value, **options: Value) -> Value:
    _core.warn("a program prints nothing; return the value, or make it a monitor of `iterate`")


def slice(*bounds: Value) -> Value:
    return _core.make("slice", (None, bounds[0], None) if len(bounds) == 1 else (*bounds, None)[:3])


def range(start: Value, stop: Value = None, step: Value = 1) -> Value:
    return _objects.make_range("range", start, stop, step)


def len(x: Value) -> Value:
    kind = _core.kind(x)
    if kind == "array" or kind == "selection":
        if not _core.count(_core.shape(x)):
            raise TypeError("an array without axes has no len()")
        return _core.shape(x)[0]
    if kind == "range":
        start, stop, step = _core.parts(x)
        return _core.extreme(True, -((start - stop) // step), 0)
    if kind == "tuple" or kind == "list" or kind == "dict" or kind == "text":
        return _core.count(x)
    raise TypeError(x, " has no len()")


def callable(x: Value) -> Value:
    return _core.kind(x) in ("function", "type")


def isinstance(x: Value, classes: Value) -> Value:
    if _core.kind(classes) == "tuple":
        return any(isinstance(x, one) for one in classes)
    if x is None:
        return False
    kind = _core.kind(x)
    if _core.kind(classes) != "type":
        for known, name in (
            (tuple, "tuple"),
            (list, "list"),
            (dict, "dict"),
            (str, "text"),
            (_making.ndarray, "array"),
        ):
            if classes is known:
                return kind == name
        raise TypeError("a program cannot test for this class")
    if classes is bool or classes is int:
        return kind == "bool" or (kind == "int" and classes is int)
    return (
        (kind == "scalar" and x.dtype == classes)
        or (kind == "float" and classes is float)
        or (kind == "complex" and classes is complex)
    )


def _indexable(items: Value) -> Value:
    return items if _core.kind(items) in ("array", "range", "tuple", "list") else tuple(items)


def _positions(count: Value, sequences: Value) -> Value:
    """A tuple, so that a loop over it is unrolled, if an index must be a constant."""
    for items in sequences:
        if _core.kind(items) in ("tuple", "list"):
            return tuple(range(count))
    return range(count)


def enumerate(items: Value, start: Value = 0) -> Value:
    items = _indexable(items)
    return ((start + k, items[k]) for k in _positions(len(items), (items,)))


def zip(*given: Value, strict: Value = False) -> Value:
    sequences = [_indexable(items) for items in given]
    lengths = [len(items) for items in sequences] or [0]
    if strict and min(lengths) != max(lengths):
        raise ValueError("the lengths differ")
    return (tuple([items[k] for items in sequences]) for k in _positions(min(lengths), sequences))


def reversed(items: Value) -> Value:
    items = _indexable(items)
    return (item for item in items[::-1])


def map(function: Value, *sequences: Value) -> Value:
    return (function(*items) for items in zip(*sequences))


def sorted(items: Value, key: Value = None, reverse: Value = False) -> Value:
    ordered = list()
    for item in tuple(items):
        rank = key or (lambda x: x)
        place = len(
            [other for other in ordered if not (rank(other) < rank(item) if reverse else rank(item) < rank(other))]
        )
        ordered.insert(place, item)
    return ordered


def abs(x: Value) -> Value:
    return _core.operate("Abs", x)


def pow(base: Value, exponent: Value) -> Value:
    return base**exponent


def divmod(a: Value, b: Value) -> Value:
    return a // b, a % b


def round(x: Value, ndigits: Value = None) -> Value:
    kind = _core.kind(x)
    if ndigits is None:
        return int(_core.apply("Round", float(x))) if _objects.is_float(x) else int(x)
    if kind != "float":
        return int(_ufuncs.round(x, ndigits)) if kind != "scalar" else _ufuncs.round(x, ndigits)
    if not 0 <= ndigits <= 22:
        raise TypeError("a program rounds a float to 0 to 22 digits; use np.round")
    # Python rounds the exact product, so what rounding it has lost breaks a tie.
    scale = float(10**ndigits)
    scaled = x * scale
    lost = _core.apply("Fma", x, scale, -scaled)
    tie = abs(scaled - _core.apply("Trunc", scaled)) == 0.5
    rounded = _core.apply("Round", _core.where(tie, scaled + 0.25 * _core.apply("Sign", lost), scaled))
    return float(_core.where(abs(scaled) < 2.0**52, rounded / scale, x))


def sum(items: Value, start: Value = 0) -> Value:
    if _core.kind(items) == "array" and _core.is_known(len(items)) and len(items) == 0:
        return start
    if _core.kind(items) in ("array", "selection") and (_objects.is_float(items) or items.dtype in (bool, int)):
        return start + _reductions.sum(items, 0)
    for item in items:
        start = start + item
    return start


def any(items: Value) -> Value:
    if _core.kind(items) in ("array", "selection") and items.ndim == 1:
        return bool(_reductions.any(items))
    for item in items:
        if item:
            return True
    return False


def all(items: Value) -> Value:
    if _core.kind(items) in ("array", "selection") and items.ndim == 1:
        return bool(_reductions.all(items))
    for item in items:
        if not item:
            return False
    return True


def _better(greatest: Value, best: Value, item: Value, key: Value) -> Value:
    if key is None and _core.kind(best) == "int" and _core.kind(item) == "int":
        return _core.extreme(greatest, best, item)
    a, b = (best, item) if key is None else (key(best), key(item))
    return item if (b > a if greatest else b < a) else best


def _extreme(greatest: Value, given: Value, key: Value) -> Value:
    items = given if len(given) > 1 else given[0]
    if _core.kind(items) == "array" and items.ndim == 1 and key is None:
        # Python passes over any NaN but a first one.
        known = _core.where(_core.apply("Equal", items, items), items, items[0])
        return _reductions.max(known) if greatest else _reductions.min(known)
    best = None
    for item in items:
        best = item if best is None else _better(greatest, best, item, key)
    if best is None:
        raise ValueError("min() and max() need at least one item")
    return best


def min(*items: Value, key: Value = None) -> Value:
    return _extreme(False, items, key)


def max(*items: Value, key: Value = None) -> Value:
    return _extreme(True, items, key)
