"""The structs of <reprise/types.h>."""

import ctypes
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from typing import Any


def _struct(*groups: tuple[str, Any]) -> Any:
    """Each group has the names of fields that follow each other, and their type."""
    fields = [(name, kind) for names, kind in groups for name in names.split()]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


def _list(name: str, count: str, element: Any) -> tuple[tuple[str, Any], ...]:
    return (name, POINTER(element)), (count, c_size_t)


BufferInfo = _struct(("type sparse", c_int32), *_list("shape", "rank", c_int64), ("count", c_size_t))
Param = _struct(("name", c_char_p), ("type", c_int32), ("f64", c_double), ("i64", c_int64))
Declaration = _struct(("name", c_char_p), *_list("shape", "rank", c_char_p), ("type sparse required written", c_int32))
Signature = _struct(
    ("name", c_char_p),
    *_list("params", "param_count", POINTER(Param)),
    *_list("buffers", "buffer_count", POINTER(Declaration)),
    *_list("warnings", "warning_count", c_char_p),
    *_list("open", "open_count", c_char_p),
    ("returns", c_char_p),
    ("program", c_int32),
)
Explanation = _struct(("text dot json", c_char_p))
ExecutableInfo = _struct(
    ("signature", POINTER(Signature)), ("instantiations updates", c_int64), ("interrupted", c_int32)
)
Updated = _struct(("path", c_int32), ("cause", c_char_p))
Monitor = _struct(("name", c_char_p), ("value", c_double))
_MONITORS = _list("monitors", "monitor_count", Monitor)
Sample = _struct(
    ("loop", c_char_p),
    ("iteration", c_int64),
    *_list("outer_iterations", "outer_count", c_int64),
    *_MONITORS,
    ("dropped", c_int64),
)
SnapshotArray = _struct(
    ("name", c_char_p), ("type", c_int32), *_list("shape", "rank", c_int64), ("data", c_void_p), ("count", c_size_t)
)
Snapshot = _struct(
    *_list("arrays", "array_count", POINTER(SnapshotArray)),
    ("loop", c_char_p),
    ("iteration", c_int64),
    *_list("outer_iterations", "outer_count", c_int64),
    ("occurrence interrupted", c_int32),
)
LoopResult = _struct(
    ("name", c_char_p),
    ("mode reason", c_int32),
    ("iterations total_iterations", c_int64),
    *_MONITORS,
    ("message", c_char_p),
)
Result = _struct(
    ("reason interrupted", c_int32),
    ("iterations", c_int64),
    *_MONITORS,
    *_list("loops", "loop_count", POINTER(LoopResult)),
    ("stopped_in", c_char_p),
    ("seconds", c_double),
    ("backend", c_char_p),
    ("instantiations updates dropped_samples", c_int64),
    ("summary message", c_char_p),
    ("revision", c_int64),
    ("setup_seconds", c_double),
    ("checkpointed", c_int32),
    ("checkpoint_error", c_char_p),
)
DaemonStatus = _struct(
    ("version backend device", c_char_p),
    ("uptime_seconds", c_double),
    ("sessions running_replays device_bytes device_capacity_bytes compilations", c_int64),
    ("address transport", c_char_p),
    ("shared_bytes streamed_bytes", c_int64),
    ("draining", c_int32),
)
Endpoint = _struct(("address server_name", c_char_p))
EndpointList = _struct(*_list("items", "count", POINTER(Endpoint)))
NamedSession = _struct(
    ("name graph", c_char_p), ("running", c_int32), ("replays device_bytes", c_int64), ("idle_seconds", c_double)
)
SessionList = _struct(*_list("items", "count", POINTER(NamedSession)))

Array = _struct(("type", c_int32), ("data", c_void_p), ("count", c_size_t))
Read = _struct(("buffer", c_void_p), ("type", c_int32), ("data", c_void_p), ("count", c_size_t))
TlsOptions = _struct(("struct_size", c_size_t), ("cert key ca server_name", c_char_p))
SessionOptions = _struct(
    ("struct_size", c_size_t),
    ("address backend name", c_char_p),
    ("create kernels has_device device", c_int32),
    ("tls", POINTER(TlsOptions)),
)
# These ignore `user_data`.
OnProgress = ctypes.CFUNCTYPE(c_int32, POINTER(Sample))
OnSnapshot = ctypes.CFUNCTYPE(c_int32, POINTER(Snapshot))
ReplayOptions = _struct(
    ("struct_size", c_size_t),
    ("on_progress", OnProgress),
    ("user_data", c_void_p),
    *_list("reads", "read_count", Read),
    ("timeout_seconds", c_double),
    ("on_snapshot", OnSnapshot),
    *_list("snapshot_names", "snapshot_count", c_char_p),
    ("snapshot_every", c_int64),
    ("snapshot_loop checkpoint", c_char_p),
    ("checkpoint_seconds", c_double),
    ("resume", c_char_p),
)
