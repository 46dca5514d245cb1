"""The unpacked tarball, and a test case that uses it from outside the checkout, as a user would."""

import atexit
import functools
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
NOBODY = 65534
TIMEOUT_SECONDS = 300
# The tools that ./dev provides, by the names that users know. The C and C++ compilers are the system's.
TOOLS = {name: name for name in ["cmake", "ninja", "helm", "openssl", "zsh"]} | {
    "gfortran": "x86_64-conda-linux-gnu-gfortran",
    "pkg-config": "pkgconf",
}

Command = Sequence[str | Path]


@functools.cache
def home() -> Path:
    """A folder with a short path that any user may read. It goes when the tests end."""
    folder = Path(tempfile.mkdtemp(prefix="reprise-", dir="/tmp"))
    atexit.register(shutil.rmtree, folder)
    folder.chmod(0o755)
    (folder / "tools").mkdir()
    for name, program in TOOLS.items():
        (folder / "tools" / name).symlink_to(tool(program))
    return folder


@functools.cache
def prefix() -> Path:
    subprocess.run(["tar", "-xzf", os.environ["REPRISE_TEST_TARBALL"], "-C", home()], check=True)
    (unpacked,) = home().glob("reprise-*")
    return unpacked


def share(path: str) -> Path:
    return prefix() / "share/reprise" / path


def tool(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is not on PATH; run these tests through ./dev")
    return path


def free_ports(count: int) -> list[int]:
    holders = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [holder.getsockname()[1] for holder in holders]
    for holder in holders:
        holder.close()
    return ports


class Case(unittest.TestCase):
    """Commands run in an empty folder. They get nothing of the caller's environment."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=home()))
        self.env = {
            "PATH": f"{prefix()}/bin:{home()}/tools:/usr/bin:/bin",
            "PREFIX": str(prefix()),
            "HOME": str(self.folder),
            "XDG_RUNTIME_DIR": str(self.folder),
            "REPRISE_CACHE_DIR": str(home() / "cache"),
            "CMAKE_GENERATOR": "Ninja",
            "CUDA_VISIBLE_DEVICES": "",
        }

    def attempt(self, command: Command, env: dict[str, str] | None = None, **options: Any) -> tuple[int, str]:
        """The exit status, and both output streams."""
        with tempfile.TemporaryFile("w+") as output:
            options = {"cwd": self.folder, "timeout": TIMEOUT_SECONDS, "stdin": subprocess.DEVNULL, **options}
            status = subprocess.call(command, env=self.env | (env or {}), stdout=output, stderr=output, **options)
            output.seek(0)
            return status, output.read()

    def check(self, command: Command, env: dict[str, str] | None = None, **options: Any) -> str:
        status, output = self.attempt(command, env, **options)
        self.assertEqual(status, 0, f"{command}\n{output}")
        return output

    def start(self, command: Command, env: dict[str, str] | None = None, **options: Any) -> "subprocess.Popen[str]":
        """Runs a command until the test ends. Its standard error is in log()."""
        with (self.folder / "log").open("a") as log:
            options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "stdout": log, **options}
            process = subprocess.Popen(command, env=self.env | (env or {}), stderr=log, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def wait_until(self, condition: Callable[[], object], seconds: float = 60) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"still waiting after {seconds} s\n{self.log()[-4000:]}")
            time.sleep(0.05)

    def wait_for(self, command: Command, env: dict[str, str] | None = None, seconds: float = 60) -> None:
        self.wait_until(lambda: self.attempt(command, env)[0] == 0, seconds)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path
