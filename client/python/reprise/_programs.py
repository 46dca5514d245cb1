"""The commands that the wheel installs."""

import os
import sys
from pathlib import Path


def _become(name: str) -> None:
    os.execv(Path(__file__).parent / "bin" / name, [name, *sys.argv[1:]])


def reprise() -> None:
    _become("reprise")


def reprised() -> None:
    _become("reprised")
