#!/usr/bin/env python3
"""Runs clang-tidy on the given files as Bazel compiles them: with its flags, and joined by bazel/unity.bzl."""

import concurrent.futures
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile

TARGET = "x86_64-conda-linux-gnu"
# Parsing these takes half of a file's time, so they are precompiled once.
COMMON_HEADERS = "tools/tidy_headers.h"


def bazel(*args: str) -> str:
    return subprocess.check_output(["bazel", args[0], "--noshow_progress", *args[1:]], text=True).strip()


def flags_by_source() -> dict[str, list[str]]:
    bazel("build", "--output_groups=compilation_prerequisites_INTERNAL_", "//...")  # generated files
    external = pathlib.Path("external")
    external.unlink(missing_ok=True)
    external.symlink_to(pathlib.Path(bazel("info", "output_base")) / "external")
    sdk = (external / "conda/bin").resolve().parent
    toolchain = [f"--target={TARGET}", f"--gcc-toolchain={sdk}", f"--sysroot={sdk}/{TARGET}/sysroot"]

    flags = {}
    for action in json.loads(bazel("aquery", "--output=jsonproto", "mnemonic(CppCompile, //...)"))["actions"]:
        args = action["arguments"][1:]
        source = args[args.index("-c") + 1]
        dropped = ("-O", "--param", "-MD", "-MF", "-frandom-seed", "-fno-canonical-system-headers", "-Wno-")
        kept = [arg for arg in args[: args.index("-c")] if not arg.startswith(dropped) and not arg.endswith(".d")]
        flags[source] = toolchain + kept
    return flags


def dialect(flags: list[str]) -> list[str]:
    """The flags that a precompiled header must share with its user."""
    return [flag for flag in flags if flag.startswith(("-std", "-m", "-f"))]


def parts(unit: str) -> dict[int, str]:
    """The files that were joined into `unit`, by the number of the line before each one's first."""
    if ".unity" not in unit:
        return {0: unit}
    lines = enumerate(pathlib.Path(unit).read_text().split("\n"), 1)
    return {number: mark[1] for number, line in lines if (mark := re.fullmatch('#line 1 "(.*)"', line))}


def with_real_places(report: str, unit: str) -> str:
    """Turns places in `unit` into places in its parts, since clang-tidy ignores #line."""
    files = parts(unit)

    def place(match: re.Match[str]) -> str:
        line = int(match[1])
        start = max(number for number in files if number < line)
        return f"{files[start]}:{line - start}"

    return re.sub(rf"\S*{re.escape(unit)}:(\d+)", place, report)


def main() -> int:
    flags = flags_by_source()
    unit_of = {part: unit for unit in flags for part in parts(unit).values()}
    units = sorted({unit_of.get(source, source) for source in sys.argv[1:]}, key=os.path.getsize, reverse=True)
    common = flags[unit_of["server/compiler/ir/expr.cc"]]
    with tempfile.TemporaryDirectory() as folder:
        pch = f"{folder}/common.pch"
        precompile = ["--no-default-config", "-fpch-instantiate-templates", "-xc++-header", COMMON_HEADERS, "-o", pch]
        subprocess.run(["clang", *common, *precompile], check=True)

        def tidy(unit: str) -> bool:
            own = flags.get(unit, common)
            extra = ["-include-pch", pch] if dialect(own) == dialect(common) else []
            command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", unit, "--", *own, *extra]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                print(with_real_places(result.stdout or result.stderr, unit), flush=True)
            return result.returncode == 0

        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = list(pool.map(tidy, units))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
