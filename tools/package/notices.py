"""Gathers the licences of the conda packages whose code is in Reprise's binaries."""

import json
import shutil
from pathlib import Path
from typing import Any

# Header libraries and static ones, which the loader cannot tell us of.
COMPILED_IN = {"cli11", "nlohmann_json", "cuda-cccl_linux-64", "cuda-cudart-static_linux-64"}
# The static libraries of bazel/archive.BUILD, whose packages are installed apart.
ARCHIVE = {"libarchive", "bzip2", "liblzma-static", "zstd-static"}
# NVTX's package, also installed apart, has the toolkit's licence. Its headers begin with their own.
NVTX, NVTX_HEADER = "cuda-nvtx-dev", "targets/x86_64-linux/include/nvtx3/nvToolsExt.h"
# libstdc++'s package has only its exception to the GPL, so the licence itself comes from this one.
GPL_PACKAGE, GPL_FILE = "ld_impl_linux-64", "COPYING3"


def licence_files(package: dict[str, Any], sdk: Path) -> list[Path]:
    installed = [sdk / path for path in package["files"] if path.startswith("share/licenses/")]
    cached = Path(package["extracted_package_dir"], "info/licenses").rglob("*")
    files = installed + sorted(path for path in cached if path.is_file())
    if not files:
        raise FileNotFoundError(
            f"conda's package cache no longer has the licence of {package['name']}; "
            "`./dev bazel clean --expunge` makes the next build fetch it again"
        )
    return files


def installed_packages(prefix: Path) -> dict[str, dict[str, Any]]:
    records = (json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json")))
    return {record["name"]: record for record in records}


def gather(folder: Path, libraries: list[Path], sdk: Path, archive: Path, nvtx: Path, pocketfft: Path) -> None:
    """Makes a folder of licences for each package that is compiled in or has one of the libraries."""
    packages = installed_packages(sdk)
    owners = {path: name for name, package in packages.items() for path in package["files"]}
    packages |= {name: package for name, package in installed_packages(archive).items() if name in ARCHIVE}
    packages[NVTX] = installed_packages(nvtx)[NVTX]
    index = [
        "# Bundled libraries",
        "",
        "These are conda-forge's builds. The shared ones differ from them only in the names of their",
        "files and symbols. Each has its licence in the folder of its name.",
        "",
        "| package | version | licence |",
        "|---|---|---|",
    ]
    for name in sorted(COMPILED_IN | ARCHIVE | {NVTX} | {owners[str(path.relative_to(sdk))] for path in libraries}):
        package = packages[name]
        files = licence_files(package, archive if name in ARCHIVE else nvtx if name == NVTX else sdk)
        if package["license"].startswith("GPL-3.0"):
            files += [path for path in licence_files(packages[GPL_PACKAGE], sdk) if path.name == GPL_FILE]
        (folder / name).mkdir(parents=True)
        for path in files:
            shutil.copyfile(path, folder / name / "-".join(path.parts[path.parts.index("licenses") + 1 :]))
        index.append(f"| {name} | {package['version']} | {package['license']} |")
    (folder / "pocketfft").mkdir()
    (folder / "pocketfft/LICENSE").write_text(pocketfft.read_text().partition("*/")[0] + "*/\n")
    index.append("| pocketfft | as in pythran | BSD-3-Clause |")
    (folder / NVTX / "NOTICE").write_text((nvtx / NVTX_HEADER).read_text().partition("*/")[0] + "*/\n")
    index += ["", f"Of {NVTX}, only the NVTX headers are compiled in, under the terms in its NOTICE."]
    (folder / "README.md").write_text("\n".join(index) + "\n")
