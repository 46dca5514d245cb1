"""Runs NumPy functions as one graph on a GPU. docs/python.md is the manual."""

from reprise._buffer import Buffer
from reprise._daemon import Tls, cancel_replay, destroy_session, list_sessions, resolve_daemons, status
from reprise._errors import Error, Stopped
from reprise._graph import Executable, Graph
from reprise._jit import Jitted, jit
from reprise._library import version
from reprise._plain import C64, C128, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, Bool, Sparse, iterate, prange
from reprise._random import Random
from reprise._records import Explanation, LoopResult, Reason, Result, Sample, Signature, Snapshot
from reprise._replay import Replay
from reprise._session import Session

from reprise import linalg  # isort: skip

__version__ = version()

__all__ = [
    "C64", "C128", "F32", "F64", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64", "Bool", "Buffer", "Error", "Executable",
    "Explanation", "Graph", "Jitted", "LoopResult", "Random", "Reason", "Replay", "Result", "Sample", "Session", "Signature",
    "Snapshot", "Sparse", "Stopped", "Tls", "cancel_replay", "destroy_session", "iterate", "jit", "linalg", "list_sessions",
    "prange", "resolve_daemons", "status",
]  # fmt: skip
