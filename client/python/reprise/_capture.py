"""Takes a function, and all that it refers to, out of the interpreter. What comes out can be pickled."""

import builtins
import dataclasses
import functools
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from reprise._buffer import Buffer, is_sparse
from reprise._errors import Error
from reprise._random import Random
from reprise._source import Source, source_of

# An array of a module that has more elements travels like an argument.
MOST_LITERAL_ELEMENTS = 64
_MOST_ITEMS = 4096
_MOST_DEPTH = 64
_BUILT_IN = [
    "builtins",
    "math",
    "numpy",
    "numpy.fft",
    "numpy.linalg",
    "scipy.linalg",
    "scipy.special",
    "reprise",
    "reprise.linalg",
]
_ABSENT = object()


@dataclass(eq=False)
class Function:
    source: Source
    defaults: dict[str, Any] = field(default_factory=dict)
    names: dict[str, Any] = field(default_factory=dict)


@dataclass
class Partial:
    function: Any
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


@dataclass
class Imported:
    """A module that the daemon has, or one of its members."""

    module: str
    member: str = ""


@dataclass
class Record:
    fields: dict[str, Any]


@dataclass
class Unavailable:
    why: str


def is_literal(array: Any) -> bool:
    return type(array) is np.ndarray and 0 < array.size <= MOST_LITERAL_ELEMENTS


def _member(value: object) -> Imported | None:
    for module in filter(sys.modules.__contains__, _BUILT_IN):
        for name, member in vars(sys.modules[module]).items():
            if member is value and not name.startswith("_"):
                return Imported(module, name)
    return None


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _ABSENT


class Capture:
    """Calling it captures a value. It can tell whether Python has since changed what it has captured."""

    def __init__(self) -> None:
        self._functions: dict[int, Any] = {}
        self._bindings: list[tuple[dict[str, Any], str, object]] = []
        self._checks: list[Callable[[], bool]] = []
        self._open: set[int] = set()
        self._depth = 0

    def is_current(self) -> bool:
        for names, name, value in self._bindings:
            if names.get(name, _ABSENT) is not value:
                return False
        for check in self._checks:
            if not check():
                return False
        return True

    def __call__(self, value: Any, attributes: tuple[str, ...] = ()) -> Any:
        """Of a module, only `attributes` are taken."""
        if self._depth == _MOST_DEPTH:
            return Unavailable(f"it is nested deeper than the limit of {_MOST_DEPTH}")
        self._depth += 1
        try:
            return self._capture(value, attributes)
        finally:
            self._depth -= 1

    def _capture(self, value: Any, attributes: tuple[str, ...]) -> Any:
        kind = type(value)
        if kind in (np.ndarray, np.memmap):
            form = value.shape, value.dtype, value.tobytes() if is_literal(value) else None
            self._checks.append(
                lambda: (value.shape, value.dtype, value.tobytes() if is_literal(value) else None) == form
            )
            return value
        if (
            kind in (bool, int, float, complex, str, range, Buffer, Random)
            or value is None
            or value is ...
            or isinstance(value, (np.generic, np.dtype))
            or is_sparse(value)
        ):
            return value
        if kind is slice:
            return slice(self(value.start), self(value.stop), self(value.step))
        if kind in (tuple, list, dict):
            return self._container(value)
        if isinstance(value, ModuleType):
            if value.__name__.split(".")[0] in _BUILT_IN or value.__name__.split(".")[0] == "scipy":
                return Imported(value.__name__)
            # Only a package's own modules are followed, since others refer to each other in circles.
            own = tuple(
                name
                for name in attributes
                if not isinstance(member := vars(value).get(name), ModuleType)
                or member.__name__.split(".")[0] in _BUILT_IN
                or member.__name__.startswith(value.__name__ + ".")
            )
            return Record(self._names(vars(value), own, attributes))
        if hasattr(kind, "_captured"):
            return value._captured(self)
        return _member(value) or self._object(value)

    def _object(self, value: Any) -> Any:
        kind = type(value)
        if kind is FunctionType:
            if (value.__module__ or "").split(".")[0] in ("numpy", "scipy"):
                return Unavailable(
                    f"programs lack {value.__module__}.{value.__name__}; compute it outside, and pass it in"
                )
            return self._function(value)
        if kind is functools.partial:
            return Partial(self(value.func), self(value.args), self(value.keywords))
        if kind.__module__.startswith("numba.") and hasattr(value, "py_func"):
            return self(value.py_func)
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return Record({name: self(item) for name, item in zip(kind._fields, value)})
        if kind is SimpleNamespace:
            return Record(self(vars(value)))
        if dataclasses.is_dataclass(kind) and not hasattr(kind, "__bool__") and not hasattr(kind, "__len__"):
            fields = {each.name: getattr(value, each.name, _ABSENT) for each in dataclasses.fields(kind)}
            self._checks.append(lambda: all(getattr(value, name, _ABSENT) is held for name, held in fields.items()))
            return Record(self(fields))
        return Unavailable(
            f"a program cannot use a {kind.__qualname__}; pass it arrays, numbers and plain functions, also in tuples, lists, dicts and dataclasses"
        )

    def _container(self, value: Any) -> Any:
        if len(value) > _MOST_ITEMS:
            return Unavailable(f"it has more items than the limit of {_MOST_ITEMS}; use an array")
        if id(value) in self._open:
            return Unavailable("it holds itself")

        def items() -> list[object]:
            return [*value, *value.values()] if isinstance(value, dict) else [*value]

        before = items()
        if not isinstance(value, tuple):
            self._checks.append(lambda: len(now := items()) == len(before) and all(map(operator.is_, now, before)))
        self._open.add(id(value))
        made = (
            {key: self(item) for key, item in value.items()}
            if isinstance(value, dict)
            else type(value)(map(self, value))
        )
        self._open.remove(id(value))
        return made

    def _names(self, names: dict[str, Any], wanted: tuple[str, ...], attributes: tuple[str, ...]) -> dict[str, Any]:
        self._bindings += [(names, name, names.get(name, _ABSENT)) for name in wanted]
        return {name: self(names[name], attributes) for name in wanted if name in names}

    def _function(self, value: FunctionType) -> Any:
        if id(value) in self._functions:
            return self._functions[id(value)]
        code, defaults, keywords = value.__code__, value.__defaults__, value.__kwdefaults__
        try:
            made = self._functions[id(value)] = Function(source_of(code))
        except Error as error:
            return Unavailable(str(error))
        self._checks.append(
            lambda: value.__code__ is code and value.__defaults__ is defaults and value.__kwdefaults__ is keywords
        )
        positional = zip(reversed(code.co_varnames[: code.co_argcount]), reversed(defaults or ()))
        made.defaults = {name: self(default) for name, default in positional} | (self(keywords) if keywords else {})
        made.names = self._names(value.__globals__, made.source.globals, made.source.attributes)
        if made.source.name in made.source.globals and hasattr(builtins, made.source.name):
            made.names.setdefault(made.source.name, Imported("builtins", made.source.name))
        for name, cell in zip(code.co_freevars, value.__closure__ or ()):
            held = _contents(cell)
            self._checks.append(functools.partial(lambda cell, held: _contents(cell) is held, cell, held))
            made.names[name] = (
                Unavailable("it has no value yet") if held is _ABSENT else self(held, made.source.attributes)
            )
        return made
