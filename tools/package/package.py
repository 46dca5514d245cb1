"""Installs what Bazel has built, or packs it into a tarball or a wheel. Run it through ./dev."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import isolate
import notices
import wheels

BINARIES = {
    "bin/reprised": "bazel-bin/server/reprised",
    "bin/reprise": "bazel-bin/client/cli/reprise",
    "lib/libreprise.so": "bazel-bin/client/libreprise.so",
}

# Files and folders of the source tree. share/reprise keeps its layout, so the manual's links hold.
SOURCES = {
    "bin/reprise-slurm": "deploy/slurm/reprise-slurm.sh",
    "include/reprise": "client/include/reprise",
    "lib/cmake/Reprise": "deploy/cmake",
    "lib/pkgconfig/reprise.pc": "deploy/reprise.pc",
    "lib/systemd/system/reprised@.service": "deploy/systemd/reprised@.service",
    "share/bash-completion/completions/reprise": "deploy/completion/reprise.bash",
    "share/zsh/site-functions/_reprise": "deploy/completion/reprise.zsh",
    "share/reprise/fortran": "client/fortran",
} | {
    f"share/reprise/{path}": path
    for path in ["README.md", "docs", "examples", "proto"]
    + [f"deploy/{name}" for name in ["Dockerfile", "helm", "kubernetes", "slurm", "systemd"]]
}
VERSIONED = ["lib/cmake/Reprise/RepriseConfigVersion.cmake", "lib/pkgconfig/reprise.pc"]

# The folders that hold nothing but Reprise, and so are replaced whole.
OWN_FOLDERS = ["include/reprise", "lib/cmake/Reprise", isolate.PRIVATE_FOLDER, "share/reprise"]


def make_tree(tree: Path, sdk: Path, archive: Path, nvtx: Path, pocketfft: Path) -> str:
    """Fills an empty folder, and returns the version."""
    for target, source in (BINARIES | SOURCES).items():
        (tree / target).parent.mkdir(parents=True, exist_ok=True)
        if Path(source).is_dir():
            left_out = ["BUILD", "*.h", "*.cc"] if source == "proto" else ["BUILD", "__pycache__"]
            shutil.copytree(source, tree / target, ignore=shutil.ignore_patterns(*left_out))
        else:
            shutil.copy(source, tree / target)
    for path in [tree, *tree.rglob("*")]:
        path.chmod(0o755 if os.access(path, os.X_OK) else 0o644)

    libraries = isolate.libraries_of([Path(source) for source in BINARIES.values()], sdk)
    isolate.bundle(tree, list(BINARIES), libraries, sdk)
    notices.gather(tree / "share/reprise/licenses", list(libraries.values()), sdk, archive, nvtx, pocketfft)

    version = subprocess.check_output([tree / "bin/reprise", "--version"], text=True).split()[-1]
    for target in VERSIONED:
        (tree / target).write_text((tree / target).read_text().replace("@VERSION@", version))
    return version


def install(tree: Path, prefix: Path) -> None:
    """Old files are unlinked, not overwritten, so programs that are running keep theirs."""
    prefix.mkdir(parents=True, exist_ok=True)
    for folder in OWN_FOLDERS:
        if (prefix / folder).exists():
            shutil.rmtree(prefix / folder)
    for path in sorted(tree.rglob("*")):
        target = prefix / path.relative_to(tree)
        if path.is_dir():
            target.mkdir(exist_ok=True)
        else:
            target.unlink(missing_ok=True)
            shutil.copy(path, target)


def pack(tree: Path, name: str, folder: Path) -> Path:
    def disown(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    folder.mkdir(parents=True, exist_ok=True)
    tarball = folder / f"{name}-linux-x86_64.tar.gz"
    with tarfile.open(tarball, "w:gz", compresslevel=6) as archive:
        archive.add(tree, arcname=name, filter=disown)
    return tarball


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["install", "tarball", "wheel", "both"], help="both is a tarball and a wheel")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sdk", type=Path, required=True, help="where the toolchain's packages are installed")
    parser.add_argument("--archive", type=Path, required=True, help="where those of env/archive.lock are")
    parser.add_argument("--nvtx", type=Path, required=True, help="where those of env/nvtx.lock are")
    parser.add_argument("--pocketfft", type=Path, required=True, help="its header")
    options = parser.parse_args()
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        version = make_tree(
            tree, options.sdk.resolve(), options.archive.resolve(), options.nvtx.resolve(), options.pocketfft
        )
        if options.action == "install":
            install(tree, options.folder)
            print(f"Installed Reprise {version}; its programs are in {options.folder / 'bin'}")
        if options.action in ("wheel", "both"):
            print(wheels.pack(tree, version, options.folder))
        if options.action in ("tarball", "both"):
            print(pack(tree, f"reprise-{version}", options.folder))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"dev: {error}")
