#!/usr/bin/env python3
"""Runs clang-tidy on the given files, with the flags that Bazel compiles them with."""

import concurrent.futures
import json
import os
import pathlib
import subprocess
import sys
import tempfile

TARGET = "x86_64-conda-linux-gnu"
# Parsing these takes half of a file's time, so they are precompiled once.
COMMON_HEADERS = "tools/tidy_headers.h"


def bazel(*args: str) -> str:
    return subprocess.check_output(["bazel", args[0], "--noshow_progress", *args[1:]], text=True).strip()


def flags_by_source() -> dict[str, list[str]]:
    bazel("build", "--output_groups=compilation_prerequisites_INTERNAL_", "//...")  # generated headers
    external = pathlib.Path("external")
    external.unlink(missing_ok=True)
    external.symlink_to(pathlib.Path(bazel("info", "output_base")) / "external")
    sdk = (external / "conda/bin").resolve().parent
    toolchain = [f"--target={TARGET}", f"--gcc-toolchain={sdk}", f"--sysroot={sdk}/{TARGET}/sysroot"]

    flags = {}
    for action in json.loads(bazel("aquery", "--output=jsonproto", "mnemonic(CppCompile, //...)"))["actions"]:
        args = action["arguments"][1:]
        source = args[args.index("-c") + 1]
        dropped = ("-O", "-MD", "-MF", "-frandom-seed", "-fno-canonical-system-headers")
        kept = [arg for arg in args[: args.index("-c")] if not arg.startswith(dropped) and not arg.endswith(".d")]
        flags[source] = toolchain + kept
    return flags


def dialect(flags: list[str]) -> list[str]:
    """The flags that a precompiled header must share with its user."""
    return [flag for flag in flags if flag.startswith(("-std", "-m", "-f"))]


def main() -> int:
    flags = flags_by_source()
    common = flags["server/compiler/expr.cc"]
    with tempfile.TemporaryDirectory() as folder:
        pch = f"{folder}/common.pch"
        precompile = ["--no-default-config", "-fpch-instantiate-templates", "-xc++-header", COMMON_HEADERS, "-o", pch]
        subprocess.run(["clang", *common, *precompile], check=True)

        def tidy(source: str) -> bool:
            own = flags.get(source, common)
            extra = ["-include-pch", pch] if dialect(own) == dialect(common) else []
            command = ["clang-tidy", "--quiet", source, "--", *own, *extra]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
            return result.returncode == 0

        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = list(pool.map(tidy, sys.argv[1:]))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
