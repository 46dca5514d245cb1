#!/usr/bin/env python3
"""Compiles each of the given sources and headers by itself, for syntax only.

The build joins a target's sources (bazel/unity.bzl), so there a file may lean on what an earlier one includes or
defines. Here it cannot. To save time, a file starts from the precompiled form of the largest header that it includes
itself, which was made in the same way. So it sees nothing that it does not ask for.

This finds a name that a file uses and none of its includes brings, be it the project's or a library's. It does not find
an include that is only reached through another or is not needed, an order of includes that matters, or what a template
lacks until it is instantiated. It leaves out the sources that the build compiles by themselves already, the headers
that no C or C++ source reaches, and the text that generated kernels start with.
"""

import collections
import concurrent.futures
import functools
import itertools
import os
import pathlib
import re
import subprocess
import sys
import tempfile

from compile_commands import dialect, flags_by_unit, parts

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)
# An include that follows one of these may mean something else without it, or not be read at all.
CONDITION = re.compile(r"^\s*#\s*(define|undef|if)", re.MULTILINE)
# These are joined in the order of kernels/BUILD, behind the file that defines their target's macros.
KERNEL_TEXT = ("kernels/common/", "kernels/cpu/")


def clang(*args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["clang", "--no-default-config", *args], capture_output=True, text=True, check=False)


class Includes:
    """Which file includes which, going by the text alone."""

    def __init__(self, flags: dict[str, list[str]]) -> None:
        pairs = (pair for own in flags.values() for pair in itertools.pairwise(own))
        folders = [folder for flag, folder in pairs if flag in ("-iquote", "-isystem")]
        search = clang(*flags["server/main.cc"], "-xc++", "-E", "-v", os.devnull).stderr
        self.folders = list(dict.fromkeys(folders + re.findall(r"^ (\S+)$", search, re.MULTILINE)))
        self.find = functools.cache(self._find)
        self.direct = functools.cache(lambda file: self._named_in(pathlib.Path(file).read_text(errors="replace")))
        self.size = functools.cache(lambda file: sum(map(os.path.getsize, self.reached(file))))

    def _find(self, name: str) -> str | None:
        return next(filter(os.path.isfile, (os.path.normpath(f"{folder}/{name}") for folder in self.folders)), None)

    def _named_in(self, text: str) -> list[str]:
        return [file for name in INCLUDE.findall(text) if (file := self.find(name))]

    def reached(self, file: str) -> set[str]:
        seen, pending = {file}, [file]
        while pending:
            new = set(self.direct(pending.pop())) - seen
            seen |= new
            pending += new
        return seen

    def largest(self, file: str) -> str | None:
        """Of the headers that `file` always includes, the one that brings the most text."""
        head = CONDITION.split(pathlib.Path(file).read_text(errors="replace"))[0]
        return max(self._named_in(head), key=self.size, default=None)


def is_ours(file: str) -> bool:
    return not file.startswith(("/", "external/", "bazel-out/"))


def main() -> int:
    units = flags_by_unit()
    includes = Includes(units)
    joined = {part: units[unit] for unit in units for part in parts(unit).values() if part != unit}
    # A header gets the flags of a source that reaches it, if possible in the daemon's dialect.
    flags = dict(joined)
    for unit in sorted(units, key=lambda unit: dialect(units[unit]) != dialect(units["server/main.cc"])):
        for header in includes.reached(unit) - {unit}:
            flags.setdefault(header, units[unit])

    users: dict[str | None, list[str]] = collections.defaultdict(list)  # by the header that they start from
    pending = [file for file in sys.argv[1:] if file in flags and not file.startswith(KERNEL_TEXT)]
    planned = set(pending)
    while pending:
        file = pending.pop()
        base = includes.largest(file) if is_ours(file) else None
        if base and (dialect(flags[base]) != dialect(flags[file]) or file in includes.reached(base)):
            base = None
        users[base].append(file)
        if base and base not in planned:
            planned.add(base)
            pending.append(base)

    with (
        tempfile.TemporaryDirectory() as folder,
        concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        jobs: list[concurrent.futures.Future[bool]] = []

        def check(file: str, start: list[str]) -> bool:
            source, language, output = file, "-xc++", ["-fsyntax-only"]
            if file not in joined:
                source = f"{folder}/{file.replace('/', '%')}"
                pathlib.Path(source).write_text(f'#include "{file}"\n' if is_ours(file) else library_include(file))
            if file in users:
                language, output = "-xc++-header", ["-fpch-instantiate-templates", "-o", f"{source}.pch"]
            result = clang("-Wno-everything", *flags[file], *start, language, source, *output)
            if result.returncode != 0:
                print(f"{file} does not compile by itself:\n{result.stderr}", flush=True)
            elif file in users:
                start = ["-include-pch", f"{source}.pch"]
            jobs.extend([pool.submit(check, user, start) for user in users.get(file, [])])
            return result.returncode == 0

        def library_include(file: str) -> str:
            """By its name rather than its path, so that Clang knows it for a system header."""
            names = (os.path.relpath(file, folder) for folder in includes.folders)
            return f'#include "{min((name for name in names if includes.find(name) == file), key=len)}"\n'

        jobs.extend([pool.submit(check, file, []) for file in users[None]])
        # A job adds its users before it ends, so this loop meets them too.
        passed = [job.result() for job in jobs]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
