"""Writes the program that stands for one call: a module for each function, and an entry that joins them."""

import json
import keyword
import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from reprise._buffer import Buffer, is_sparse, type_code
from reprise._capture import Function, Imported, Partial, Record, Unavailable, is_literal
from reprise._errors import Error
from reprise._random import Random

# The numbers of a longer tuple or list are constants.
_MOST_PARAMETERS = 32


def _quoted(text: str) -> str:
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)


def _number(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_number, value))}]"
    if isinstance(value, complex):
        return f"_link_.complex({_number(value.real)}, {_number(value.imag)})"
    return "_numpy_.nan" if isinstance(value, float) and math.isnan(value) else repr(value).replace("inf", "1e999")


class Link:
    """`leaves` has what the entry takes, by name: first from the arguments, and then from the functions' modules."""

    def __init__(self, function: Any, arguments: Iterable[tuple[str, Any]], keywords: dict[str, Any]) -> None:
        self.leaves: dict[str, Any] = {}
        self.literals: list[Any] = []
        self.merged = False  # a module's array is also an argument
        self._of_arguments: set[int] = set()
        self._parameters: list[str] = []
        self._imports = ["import numpy as _numpy_", "import reprise.link as _link_"]
        self._body: list[str] = []
        self._sources: list[dict[str, Any]] = []
        self._known: dict[int, str] = {}
        self._unlinked: list[tuple[Function, dict[str, Any]]] = []

        passed = [self._held(self._expression(value, name)) for name, value in arguments]
        passed += [
            f"**{{{_quoted(name)}: {self._held(self._expression(value, name))}}}" for name, value in keywords.items()
        ]
        self.given = len(self.leaves)
        self._of_arguments = set(self._known)
        callee = self._held(self._expression(function))
        while self._unlinked:
            self._link(*self._unlinked.pop())
        lines = [*self._imports, f"def _entry_({', '.join(self._parameters)}):"]
        lines += ["    " + line for line in [*self._body, "_link_.seal()", f"return {callee}({', '.join(passed)})"]]
        name = function.source.name if isinstance(function, Function) else "call"
        sources = [*self._sources, {"name": "_call_", "text": "\n".join(lines), "label": "-"}]
        self.graph = json.dumps({"name": name, "sources": sources, "entry": "_call_:_entry_"})

    def _held(self, expression: str) -> str:
        name = f"_v{len(self._body)}_"
        self._body.append(f"{name} = {expression}")
        return name

    def _leaf(self, value: Any, name: str, annotation: str = "") -> str:
        name = re.sub(r"\W", "_", name or "constant", flags=re.ASCII).strip("_")[:40]
        if name in self.leaves or not name.isidentifier() or name.startswith("result") or keyword.iskeyword(name):
            name = f"x{len(self.leaves)}_{name}"
        while name in self.leaves:
            name += "x"
        self.leaves[name] = value
        self._parameters.append(name + annotation)
        return name

    def _expression(self, value: Any, name: str = "") -> str:
        """With a `name` the value is part of an argument, so its numbers are not constants."""
        kind = type(value)
        if kind in (bool, int, float):
            if not name or (kind is int and not -(2**63) <= value < 2**63):
                return _number(value)
            return self._leaf(value, name, ": float" if kind is float else ": int") + " != 0" * (kind is bool)
        if kind is complex:
            return f"_link_.complex(*{self._expression((value.real, value.imag), name)})"
        if kind is Random:
            return f"_link_.random({self._expression(value.state, name or 'random')})"
        if isinstance(value, str):
            return _quoted(value)
        if value is None or value is ... or kind is range:
            return "..." if value is ... else "_link_.range" + repr(value)[5:] if value is not None else "None"
        if kind is slice:
            return f"_link_.slice(*{self._expression((value.start, value.stop, value.step), name)})"
        if kind in (tuple, list):
            name = (
                name
                if len(value) <= _MOST_PARAMETERS or not all(type(item) in (bool, int, float) for item in value)
                else ""
            )
            items = "".join(self._expression(item, name and f"{name}_{k}") + ", " for k, item in enumerate(value))
            return f"({items})" if kind is tuple else f"[{items}]"
        if kind is dict:
            return (
                "{"
                + ", ".join(
                    f"{self._expression(key)}: {self._expression(item, name and f'{name}_{key}')}"
                    for key, item in value.items()
                )
                + "}"
            )
        if kind is Record:
            return f"_link_.record(**{self._expression(value.fields, name)})"
        if kind is Partial:
            held = [
                self._held(self._expression(part, name)) for part in (value.function, value.arguments, value.keywords)
            ]
            return "lambda *_a_, **_k_: {}(*{}, *_a_, **{{**{}, **_k_}})".format(*held)
        if kind is Imported:
            self._imports.append(self._import(value, f"_i{len(self._imports)}_"))
            return f"_i{len(self._imports) - 1}_"
        if kind is Unavailable:
            return f"_link_.unavailable({_quoted(value.why)})"
        if kind is Function:
            return self._known.get(id(value)) or self._function(value)
        self.merged |= id(value) in self._of_arguments
        try:
            return self._known.get(id(value)) or self._array(value, name)
        except Error as error:
            return self._expression(Unavailable(str(error)))

    def _array(self, value: Any, name: str) -> str:
        if not isinstance(value, np.dtype) and not hasattr(value, "dtype"):
            raise Error(f"a program cannot use a {type(value).__qualname__}")
        dtype = value if isinstance(value, np.dtype) else value.dtype
        type_code(dtype)
        if isinstance(value, np.dtype):
            return f'_numpy_.dtype("{dtype.name}")'
        if isinstance(value, np.generic) and value.dtype != np.uint64:
            number = self._expression(value.item(), name)
            return f'_numpy_.dtype("{dtype.name}")({number})'
        if isinstance(value, np.generic):
            return (
                f"{self._leaf(value, name)}[()]" if name else f'_numpy_.dtype("{dtype.name}")({_number(value.item())})'
            )
        if is_sparse(value):
            leaf = self._leaf(value, name)
            made = (
                leaf if value.format == "csr" else f"{leaf}.T" if value.format == "csc" else f"_link_.converted({leaf})"
            )
        elif isinstance(value, Buffer):
            made = self._leaf(value, name)
        else:
            if not name and is_literal(value):
                self.literals.append(value)
                made = f'_numpy_.array({_number(value.tolist())}, "{dtype.name}")'
            else:
                made = self._leaf(value, name)
            made = made if value.flags.c_contiguous else f"_link_.strided({made})"
        self._known[id(value)] = self._held(made)
        return self._known[id(value)]

    @staticmethod
    def _import(value: Imported, name: str) -> str:
        return (
            f"from {value.module} import {value.member} as {name}"
            if value.member
            else f"import {value.module} as {name}"
        )

    def _function(self, function: Function) -> str:
        source = function.source
        module = {
            "name": f"_m{len(self._sources)}_",
            "text": source.text,
            "label": source.label,
            "skippedLines": source.skipped_lines,
        }
        self._sources.append(module)
        self._imports.append(f"import {module['name']}")
        held = self._known[id(function)] = self._held(f"{module['name']}.{source.name}")
        self._body.append(f"{held} = _link_.with_defaults({held}, {self._expression(function.defaults)})")
        self._unlinked.append((function, module))
        return held

    def _link(self, function: Function, module: dict[str, Any]) -> None:
        for name, value in function.names.items():
            if isinstance(value, Imported) and name != function.source.name:
                # What programs lack is then refused only at a line that uses it.
                module["text"] += f"\n{function.source.indentation}{self._import(value, name)}"
                continue
            if isinstance(value, Unavailable):
                value = Unavailable(f'"{name}": {value.why}')
            expression = self._expression(value)
            self._body.append(f"{module['name']}.{name} = {expression}")
