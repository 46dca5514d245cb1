"""Finds the text of a Python function, in a script, a module or a notebook."""

import ast
import bisect
import dis
import functools
import inspect
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from reprise._errors import Error

LAMBDA_NAME = "_lambda"
_INCIDENTAL = {"PUSH_NULL", "EXTENDED_ARG", "NOP"}


@dataclass(frozen=True)
class Source:
    """A module that only defines the function. It has no decorators, and every default is 0."""

    name: str
    text: str
    indentation: str
    label: str
    skipped_lines: int
    globals: tuple[str, ...]
    attributes: tuple[str, ...]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _operations(code: CodeType) -> list[object]:
    """What two compilations of one text have in common, whatever stands around it."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _INCIDENTAL]
    offsets = [step.offset for step in steps]

    def operand(step: dis.Instruction) -> object:
        if isinstance(step.argval, CodeType):
            return _operations(step.argval)
        if step.opcode in dis.hasjrel:
            return bisect.bisect_left(offsets, step.argval)
        return step.argval if isinstance(step.argval, frozenset) else repr(step.argval)

    return [(step.opname.replace("METHOD", "ATTR"), operand(step)) for step in steps]


@functools.lru_cache(maxsize=16)
def _parse(text: str) -> tuple[ast.Module, list[CodeType]]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        return tree, list(_codes(compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)))


def _defines(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        return (
            node.name == code.co_name
            and min([node.lineno, *[each.lineno for each in node.decorator_list]]) == code.co_firstlineno
        )
    body = node.body
    places = [(line, start) for line, _, start, end in code.co_positions() if line and end and start is not None]
    inside = all(
        (body.lineno, body.col_offset) <= place < (body.end_lineno or 0, body.end_col_offset or 0)
        for place in places[:-1] or places
    )
    return code.co_name == "<lambda>" and node.lineno == code.co_firstlineno and inside


def _text_of(node: ast.FunctionDef | ast.Lambda, lines: list[str]) -> str:
    own = [line.encode() for line in lines[node.lineno - 1 : node.end_lineno]]

    def offset(line: int | None, column: int | None) -> int:
        return sum(map(len, own[: (line or 0) - node.lineno])) + (column or 0)

    text = b"".join(own)[: offset(node.end_lineno, node.end_col_offset)]
    for default in reversed([*node.args.defaults, *filter(None, node.args.kw_defaults)]):
        start, end = offset(default.lineno, default.col_offset), offset(default.end_lineno, default.end_col_offset)
        text = text[:start] + b"0" + b"\n" * text.count(b"\n", start, end) + text[end:]
    return (
        text.decode() if isinstance(node, ast.FunctionDef) else f"{LAMBDA_NAME} = ({text[node.col_offset :].decode()})"
    )


@functools.lru_cache(maxsize=1024)
def _find(code: CodeType, file: str) -> Source:
    place = f"{file}:{code.co_firstlineno}"
    try:
        lines, _ = inspect.findsource(code)
        tree, compiled = _parse("".join(lines))
    except (OSError, SyntaxError):
        raise Error(
            f'{place}: the text of "{code.co_name}" cannot be found; define it in a file or a notebook'
        ) from None
    nodes = [
        node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.Lambda)) and _defines(node, code)
    ]
    names = [name for inner in _codes(code) for name in inner.co_names]
    operations = _operations(code)
    # pytest rewrites `assert`.
    current = "@pytest_ar" in names or any(
        _operations(each) == operations for each in compiled if each.co_firstlineno == code.co_firstlineno
    )
    if not nodes or not current:
        raise Error(
            f'{place}: the file no longer holds the plain function "{code.co_name}" as Python has loaded it; load it again'
        )
    node = nodes[-1]
    steps = [step for inner in _codes(code) for step in dis.get_instructions(inner)]
    return Source(
        node.name if isinstance(node, ast.FunctionDef) else LAMBDA_NAME,
        _text_of(node, lines),
        lines[node.lineno - 1][: node.col_offset] if isinstance(node, ast.FunctionDef) else "",
        os.path.basename(file),
        node.lineno - 1,
        tuple(sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL" and step.argval.isidentifier()})),
        tuple(sorted(set(names))),
    )


def source_of(code: CodeType) -> Source:
    # Equal code in two files is not the same to a message.
    return _find(code, code.co_filename)
