"""The attributes of arrays, numbers, lists, dicts and strings."""

import _complex
import _core
import _joining
import _making
import _objects
import _products
import _reductions
import _shaping
import _sorting
import _sparse
import _ufuncs
from _core import Value


def attribute(x: Value, name: Value) -> Value:
    kind = _core.kind(x)
    if kind == "sparse":
        return _sparse.attribute(x, name)
    if kind == "type" and name in ("type", "itemsize", "kind"):
        return _of_type(_making.dtype(x), name)
    if kind == "slice" and name in ("start", "stop", "step"):
        return _core.parts(x)[("start", "stop", "step").index(name)]
    if kind == "array" or kind == "scalar" or kind == "selection":
        if name in _PROPERTIES:
            return _PROPERTIES[name](x)
        kind = "array"
    if kind in ("complex", "float", "int") and name in ("real", "imag"):
        return _complex.halves(x)[name == "imag"] if kind != "int" or name == "real" else 0
    if kind in ("complex", "float", "int") and name == "conjugate":
        return lambda: _conjugate(x)
    if kind not in _METHODS or name not in _METHODS[kind]:
        raise TypeError("in a program, ", x, ' has no attribute "', name, '"; docs/programs.md lists what it has')
    return lambda *arguments, **keywords: _METHODS[kind][name](x, *arguments, **keywords)


def _of_type(dtype: Value, name: Value) -> Value:
    if name == "type":
        return dtype
    return _making.bits_of(dtype) // 8 if name == "itemsize" else _core.name_of(dtype)[0]


def _unpacked(arguments: Value) -> Value:
    """`x.reshape(2, 3)` is `x.reshape((2, 3))`."""
    return arguments[0] if len(arguments) == 1 else arguments


def _astype(x: Value, dtype: Value, copy: Value = True) -> Value:
    if _core.kind(x) == "array":
        return _making.array(x, dtype) if copy else _making.asarray(x, dtype)
    return _core.cast(x, _making.dtype(dtype))


def _copy(x: Value, order: Value = "C") -> Value:
    return _making.array(x, order=order) if _core.kind(x) == "array" else _core.cast(x, x.dtype)


def _conjugate(x: Value) -> Value:
    return _complex.conjugate(x) if _core.has_complex(x) else x


def _imag(x: Value) -> Value:
    if _core.has_complex(x):
        return _complex.halves(x)[1]
    return (
        _core.broadcast(_making.zeros((), x.dtype), x.shape)
        if _core.kind(x) == "array"
        else _core.where(True, x.dtype.type(0), x)
    )


def _fill(x: Value, value: Value) -> Value:
    x[...] = value


def _sort(x: Value, axis: Value = -1, kind: Value = None, stable: Value = None) -> Value:
    x[...] = _sorting.sort(x, axis)


def _item(x: Value, *index: Value) -> Value:
    value = (
        x if _core.kind(x) == "scalar" else x[_unpacked(index)] if len(index) == x.ndim else _objects.only_element(x)
    )
    if _core.has_complex(x):
        return complex(value)
    return float(value) if _objects.is_float(x) else bool(value) if x.dtype == bool else int(value)


def _pop(items: Value, index: Value = -1) -> Value:
    index = _core.constant(index, "an index of a list")
    item = items[index]
    _core.replace(items, items[:index] + items[index:][1:])
    return item


def _update(entries: Value, more: Value = (), **keywords: Value) -> Value:
    for key, value in dict(more, **keywords).items():
        entries[key] = value


def _split(text: Value, separator: Value) -> Value:
    pieces, start = list(), 0
    for k in tuple(range(len(text))):
        if k >= start and text[k : k + len(separator)] == separator:
            pieces.append(text[start:k])
            start = k + len(separator)
    return [*pieces, text[start:]]


def _join(separator: Value, pieces: Value) -> Value:
    return _core.join([part for piece in pieces for part in (separator, piece)][1:])


def _index(items: Value, item: Value) -> Value:
    return [k for k in range(len(items)) if items[k] == item][0]


def _count(items: Value, item: Value) -> Value:
    return len([other for other in items if other == item])


_PROPERTIES: Value = {
    "shape": _core.shape,
    "ndim": lambda x: _core.count(_core.shape(x)),
    "size": lambda x: _shaping.product(_core.shape(x)),
    "dtype": _core.result_type,
    "T": lambda x: _shaping.transpose(x) if x.ndim > 1 else x,
    "mT": lambda x: _shaping.swapaxes(x, -1, -2),
    "real": lambda x: _complex.halves(x)[0],
    "imag": _imag,
}

_METHODS: Value = {
    "array": {
        "astype": _astype,
        "copy": _copy,
        "fill": _fill,
        "sort": _sort,
        "item": _item,
        "conj": _conjugate,
        "conjugate": _conjugate,
        "reshape": lambda x, *shape, **keywords: _shaping.reshape(x, _unpacked(shape), **keywords),
        "transpose": lambda x, *axes: _shaping.transpose(x, _unpacked(axes) if axes else None),
        "flatten": lambda x, order="C": _shaping.ravel(_making.array(x, order="C"), order),
        "all": _reductions.all,
        "any": _reductions.any,
        "argmax": _reductions.argmax,
        "argmin": _reductions.argmin,
        "cumprod": _reductions.cumprod,
        "cumsum": _reductions.cumsum,
        "max": _reductions.max,
        "mean": _reductions.mean,
        "min": _reductions.min,
        "prod": _reductions.prod,
        "std": _reductions.std,
        "sum": _reductions.sum,
        "var": _reductions.var,
        "diagonal": _shaping.diagonal,
        "ravel": _shaping.ravel,
        "repeat": _joining.repeat,
        "squeeze": _shaping.squeeze,
        "swapaxes": _shaping.swapaxes,
        "take": _shaping.take,
        "dot": _products.dot,
        "trace": _products.trace,
        "argsort": _sorting.argsort,
        "searchsorted": _sorting.searchsorted,
        "clip": _ufuncs.clip,
        "round": _ufuncs.round,
    },
    "tuple": {"index": _index, "count": _count},
    "list": {
        "append": lambda items, item: _core.replace(items, (*items, item)),
        "extend": lambda items, more: _core.replace(items, (*items, *more)),
        "insert": lambda items, index, item: _core.replace(items, (*items[:index], item, *items[index:])),
        "reverse": lambda items: _core.replace(items, items[::-1]),
        "pop": _pop,
        "copy": lambda items: [*items],
        "index": _index,
        "count": _count,
    },
    "dict": {
        "items": _core.parts,
        "keys": lambda entries: (*entries,),
        "values": lambda entries: tuple([value for _, value in _core.parts(entries)]),
        "get": lambda entries, key, default=None: entries[key] if key in entries else default,
        "update": _update,
        "copy": lambda entries: {**entries},
    },
    "text": {
        "split": _split,
        "join": _join,
        "replace": lambda text, old, new: _join(new, _split(text, old)),
        "format": lambda text, *values, **named: _core.formatted(text),
    },
}
