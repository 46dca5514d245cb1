"""reprise.jit."""

import functools
import inspect
import types
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, overload

import numpy as np

from reprise import _options
from reprise._buffer import Buffer, is_sparse, type_code
from reprise._call import Call
from reprise._capture import Capture, Function, Unavailable
from reprise._errors import Error, Stopped
from reprise._library import Handle
from reprise._link import Link
from reprise._records import Explanation, Result
from reprise._session import DEFAULT_OPTIONS, Session, SessionOptions, forget_shared, shared_session

P = ParamSpec("P")
R = TypeVar("R")

_MOST_CALLS = 16


def _plain_form(values: tuple[Any, ...]) -> tuple[list[Any], list[Any]] | None:
    """All that a Link would make of the arguments, and their leaves. None unless each is a leaf of its own, or has none."""
    form: list[Any] = []
    leaves: list[Any] = []
    arrays = set()
    for value in values:
        kind = type(value)
        if value is None or kind is str:
            form.append(value)
            continue
        if (
            kind is float
            or kind is bool
            or (kind is int and -(2**63) <= value < 2**63)
            or isinstance(value, (np.bool_, np.integer, np.floating))
        ):
            form.append(kind)
        elif id(value) in arrays or not (kind is np.ndarray or kind is Buffer or is_sparse(value)):
            return None
        else:
            arrays.add(id(value))
            form.append(
                (value.dtype, value.flags.c_contiguous)
                if kind is np.ndarray
                else value.session
                if kind is Buffer
                else kind
            )
        leaves.append(value)
    return form, leaves


# For the module of a checkpoint's graph that holds all the constants.
_OTHER_CONSTANT = "the function differs, or a constant: a global, or an argument that is no array or number"


class Jitted(Generic[P, R]):
    """A function that runs as one graph. `function` is the plain one, which a pickled copy lacks."""

    def __init__(
        self,
        function: Callable[P, R] | None,
        session: Session | SessionOptions,
        loop_mode: str | None,
        progress: bool,
        frozen: Any = None,
    ) -> None:
        self.function = function
        self._session, self._loop_mode, self._progress = session, loop_mode, progress
        self._frozen = frozen
        self._capture = Capture() if function is None else None
        self._parameters = list(inspect.signature(function, follow_wrapped=False).parameters) if function else []
        self._calls: dict[tuple[Session, str], Call] = {}
        self._plain: dict[tuple[Any, ...], tuple[Call, list[Any]]] = {}
        if function:
            functools.update_wrapper(self, function, updated=())

    def _current(self) -> Any:
        if self._capture is None or not self._capture.is_current():
            capture = Capture()
            frozen = capture(self.function)
            if isinstance(frozen, Unavailable):
                raise Error(frozen.why)
            self._plain, self._frozen, self._capture = {}, frozen, capture
        return self._frozen

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def _captured(self, capture: Capture) -> Any:
        return capture(self.function) if self.function else self._frozen

    def __reduce__(self) -> tuple[Any, ...]:
        options = self._session._options if isinstance(self._session, Session) else self._session
        frozen = self._current()
        name = frozen.source.name if isinstance(frozen, Function) else "call"
        return (
            Jitted,
            (None, options, self._loop_mode, self._progress, frozen),
            {"_parameters": self._parameters, "__name__": name},
        )

    def _prepare(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Call, list[Any]]:
        """The call that serves these arguments, and what to give it."""
        if Handle._forked:
            Handle.claim_process()
        frozen = self._current()
        plain = _plain_form((*arguments, *keywords.values()) if keywords else arguments)
        key = (len(arguments), *plain[0], *keywords) if plain else ()
        if plain and (known := self._plain.get(key)):
            return known[0], plain[1] + known[1]
        if self.function:
            inspect.signature(self.function, follow_wrapped=False).bind(*arguments, **keywords)
        capture = Capture()
        names = self._parameters + ["argument"] * len(arguments)
        given = [(name, capture(value)) for name, value in zip(names, arguments)]
        named = {name: capture(value) for name, value in keywords.items()}
        for name, value in [*given, *named.items()]:
            if isinstance(value, Unavailable):
                raise Error(f'the argument "{name}": {value.why}')
            if isinstance(value, (np.ndarray, np.generic)) or is_sparse(value):
                type_code(value.dtype)
        link = Link(frozen, given, named)
        leaves = [*link.leaves.values(), *link.literals]
        session = self._session
        if not isinstance(session, Session):
            session = next((leaf.session for leaf in leaves if isinstance(leaf, Buffer)), None) or shared_session(
                session
            )
        with session._turn:
            call = self._calls.pop((session, link.graph), None) or Call(
                session, link.graph, list(link.leaves), self._loop_mode
            )
            if len(self._calls) == _MOST_CALLS:
                del self._calls[next(iter(self._calls))]
                self._plain = {}
            self._calls[session, link.graph] = call
        # Unless an argument is also one of a module's arrays.
        if plain and not link.merged:
            self._plain[key] = call, leaves[link.given :]
        return call, leaves

    def _run(self, arguments: tuple[Any, ...], keywords: dict[str, Any], whole: bool) -> tuple[Any, Result | None]:
        options: Any = {"progress": True} if self._progress else {}
        if whole:
            options |= {
                name: keywords.pop(name) for name in _options.NAMES.intersection(keywords).difference(self._parameters)
            }
        call, leaves = self._prepare(arguments, keywords)
        with call.session._turn:
            try:
                return call.run(leaves, whole, options)
            except Error as error:
                if error.code == "UNAVAILABLE":
                    forget_shared(call.session)
                    self._calls, self._plain = {}, {}
                error.args = (str(error).replace("module _call_ differs", _OTHER_CONSTANT),)
                raise error.with_traceback(None) from None

    def __call__(self, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        value: R
        value, result = self._run(arguments, keywords, False)
        if result is not None:
            raise Stopped(result.summary, result)
        return value

    def run(self, /, *arguments: Any, **keywords: Any) -> Result:
        """Calls it, and gives the result however it ends. It also takes the options of Executable.replay."""
        value, result = self._run(arguments, keywords, True)
        assert result is not None
        result._value = value
        return result

    def explain(self, /, *arguments: Any, **keywords: Any) -> Explanation:
        """The plan for these arguments. Nothing runs."""
        call, leaves = self._prepare(arguments, keywords)
        with call.session._turn:
            return call.explain(leaves)


@overload
def jit(
    function: Callable[P, R], /, *, session: Session | None = None, loop_mode: str | None = None, progress: bool = False
) -> Jitted[P, R]: ...
@overload
def jit(
    *, session: Session | None = None, loop_mode: str | None = None, progress: bool = False
) -> Callable[[Callable[P, R]], Jitted[P, R]]: ...
def jit(
    function: Callable[P, R] | None = None,
    /,
    *,
    session: Session | None = None,
    loop_mode: str | None = None,
    progress: bool = False,
) -> Any:
    """Makes a function run as one graph. Without a `session` it uses that of its buffers, else one that the process shares."""
    if function is None:
        return functools.partial(jit, session=session, loop_mode=loop_mode, progress=progress)
    return Jitted(function, session or DEFAULT_OPTIONS, loop_mode, progress)
