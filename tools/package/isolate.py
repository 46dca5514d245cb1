"""Bundles the toolchain's shared libraries under private file and symbol names.

The loader has one namespace for a process. Under their own names, our gRPC, protobuf, OpenSSL and
libstdc++ would replace an application's, or be replaced by them.
"""

import concurrent.futures
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

PRIVATE_FOLDER = "lib/reprise"
PREFIX = "reprise_private_"
# A process can have only one unwinder.
FROM_THE_HOST = {"libgcc_s.so.1"}
# Every shared object has its own of these.
LINKER_SYMBOLS = {"_init", "_fini", "_end", "_edata", "__bss_start"}
# Generated code calls these by name. Only the daemon loads them, so they meet no application's.
FOR_GENERATED_CODE = re.compile(r"(_ZGV\w+_)?Sleef_\w+")
SEARCH_PATHS = {
    "bin": f"$ORIGIN/../{PRIVATE_FOLDER}:/usr/local/cuda/lib64",
    "lib": f"$ORIGIN/../{PRIVATE_FOLDER}",
    PRIVATE_FOLDER: "$ORIGIN",
}


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def libraries_of(binaries: list[Path], sdk: Path) -> dict[str, Path]:
    """The files of the toolchain that the binaries load, by soname."""
    listing = output("env", "-u", "LD_LIBRARY_PATH", "ldd", *binaries)
    loaded = {soname: Path(path).resolve() for soname, path in re.findall(r"(\S+) => (.+) \(0x", listing)}
    return {soname: path for soname, path in loaded.items() if sdk in path.parents and soname not in FROM_THE_HOST}


def bundle(tree: Path, binaries: list[str], libraries: dict[str, Path], sdk: Path) -> None:
    """Copies the libraries into the tree, and makes them and its binaries use the private names."""
    patchelf = sdk / "bin/patchelf"
    nm, strip = (sdk / f"bin/x86_64-conda-linux-gnu-{tool}" for tool in ["nm", "strip"])

    def symbols(*files: str | Path) -> set[str]:
        lines = output(nm, "--dynamic", "--no-sort", "--without-symbol-versions", *files).splitlines()
        # Those of kind A name versions.
        return {found[1] for line in lines if (found := re.fullmatch(r".{16} [^A] (\S+)", line))}

    defined = symbols("--defined-only", *libraries.values()) - LINKER_SYMBOLS
    private = {symbol for symbol in defined if not FOR_GENERATED_CODE.fullmatch(symbol)}

    def rename(file: Path) -> None:
        output(strip, "--strip-unneeded", file)
        with tempfile.NamedTemporaryFile("w") as names:
            names.writelines(f"{symbol} {PREFIX}{symbol}\n" for symbol in sorted(symbols(file) & private))
            names.flush()
            output(patchelf, "--rename-dynamic-symbols", names.name, file)
        flags = ["--force-rpath", "--set-rpath", SEARCH_PATHS[str(file.parent.relative_to(tree))]]
        for soname in libraries:
            flags += ["--replace-needed", soname, PREFIX + soname]
        if file.name.startswith(PREFIX):
            flags += ["--set-soname", file.name]
        output(patchelf, *flags, file)

    (tree / PRIVATE_FOLDER).mkdir()
    copies = [shutil.copyfile(path, tree / PRIVATE_FOLDER / (PREFIX + soname)) for soname, path in libraries.items()]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(rename, copies + [tree / binary for binary in binaries]))
