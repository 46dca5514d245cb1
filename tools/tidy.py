#!/usr/bin/env python3
"""Runs clang-tidy on the given files as Bazel compiles them: with its flags, and joined by bazel/unity.bzl."""

import concurrent.futures
import os
import re
import subprocess
import sys
import tempfile

from compile_commands import dialect, flags_by_unit, parts

# Parsing these takes half of a file's time, so they are precompiled once.
COMMON_HEADERS = "tools/tidy_headers.h"


def with_real_places(report: str, unit: str) -> str:
    """Turns places in `unit` into places in its parts, since clang-tidy ignores #line."""
    files = parts(unit)

    def place(match: re.Match[str]) -> str:
        line = int(match[1])
        start = max(number for number in files if number < line)
        return f"{files[start]}:{line - start}"

    return re.sub(rf"\S*{re.escape(unit)}:(\d+)", place, report)


def main() -> int:
    flags = flags_by_unit()
    unit_of = {part: unit for unit in flags for part in parts(unit).values()}
    units = sorted({unit_of.get(source, source) for source in sys.argv[1:]}, key=os.path.getsize, reverse=True)
    common = flags["server/main.cc"]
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
