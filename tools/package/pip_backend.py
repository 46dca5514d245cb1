"""How pip builds Reprise from its source: see PEP 517."""

import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(["./dev", "wheel", folder], check=True)
        finally:
            subprocess.run(["./dev", "bazel", "shutdown"], check=False)
        (wheel,) = Path(folder).iterdir()
        shutil.copy(wheel, wheel_directory)
        return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise NotImplementedError("install from the repository's git URL, or from a wheel")
