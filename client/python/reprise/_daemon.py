"""Questions and orders to a daemon that need no session.

An empty address stands for $REPRISE_SERVER, else the address that `reprised` listens on by default.
"""

import ctypes
import dataclasses
import os
from dataclasses import dataclass
from typing import Any

from reprise import _structs
from reprise._library import Handle, check, fetch, lib, text
from reprise._records import convert


@dataclass(frozen=True)
class Tls:
    """Mutual TLS, with PEM files. What is empty comes from $REPRISE_TLS_CERT and its like."""

    cert: str | os.PathLike[str] = ""
    key: str | os.PathLike[str] = ""
    ca: str | os.PathLike[str] = ""
    server_name: str = ""


@dataclass(frozen=True)
class DaemonStatus:
    version: str
    backend: str
    device: str
    uptime_seconds: float
    sessions: int
    running_replays: int
    device_bytes: int
    device_capacity_bytes: int
    compilations: int
    address: str
    transport: str
    shared_bytes: int
    streamed_bytes: int
    draining: bool


@dataclass(frozen=True)
class NamedSession:
    name: str
    graph: str
    running: bool
    replays: int
    device_bytes: int
    idle_seconds: float


def tls_options(tls: Tls | None) -> Any:
    fields = map(os.fsencode, dataclasses.astuple(tls or Tls()))
    return ctypes.pointer(_structs.TlsOptions(ctypes.sizeof(_structs.TlsOptions), *fields))


def _target(address: str, tls: Tls | None) -> tuple[bytes, Any]:
    Handle.claim_process()
    return os.fsencode(address), tls_options(tls)


def status(address: str = "", tls: Tls | None = None) -> DaemonStatus:
    """Of several daemons: the one where a session would open."""
    found: DaemonStatus = fetch(
        _structs.DaemonStatus,
        lambda record: convert(DaemonStatus, record),
        lib.reprise_daemon_get_status_tls,
        *_target(address, tls),
    )
    return found


def list_sessions(address: str = "", tls: Tls | None = None) -> list[NamedSession]:
    def sessions(record: Any) -> list[NamedSession]:
        return [convert(NamedSession, each[0]) for each in record.items[: record.count]]

    return fetch(_structs.SessionList, sessions, lib.reprise_daemon_list_sessions_tls, *_target(address, tls))


def resolve_daemons(address: str = "", tls: Tls | None = None) -> list[tuple[str, Tls]]:
    """Each daemon that the address stands for, with what it takes to reach it."""

    def endpoints(record: Any) -> list[tuple[str, Tls]]:
        found = [each[0] for each in record.items[: record.count]]
        return [
            (text(each.address), dataclasses.replace(tls or Tls(), server_name=text(each.server_name)))
            for each in found
        ]

    return fetch(_structs.EndpointList, endpoints, lib.reprise_daemon_resolve, *_target(address, tls))


def cancel_replay(name: str, address: str = "", tls: Tls | None = None) -> bool:
    """Cancels the replay that runs in a named session, and tells whether there was one."""
    was_running = ctypes.c_int32()
    check(lib.reprise_daemon_cancel_tls(*_target(address, tls), name.encode(), ctypes.byref(was_running)))
    return bool(was_running)


def destroy_session(name: str, address: str = "", tls: Tls | None = None) -> None:
    check(lib.reprise_daemon_destroy_session_tls(*_target(address, tls), name.encode()))
