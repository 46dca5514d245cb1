"""Daemons that can be killed, and runs that are cut at every check."""

import contextlib
import copy
import itertools
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from oracle import FOLDER, Case, assert_same, poisson

PROGRAMS = Path(__file__).parent / "programs"
# Files that users may have. They, and what made them, never change.
STORED = Path(__file__).parent / "stored"
AT_EVERY_CHECK = ("--slice", "0s")


def header_of(path):
    with np.load(path) as file:
        return json.loads(file["__header__"].item())


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it has not come about"
        time.sleep(0.002)


def outcome(result):
    loops = [(loop.name, loop.reason, loop.iterations, loop.total_iterations, loop.monitors) for loop in result.loops]
    return result.reason, result.iterations, result.message, repr(loops)


def bits(value):
    if isinstance(value, (tuple, list)):
        return [bits(part) for part in value]
    if isinstance(value, dict):
        return bits(list(value.items()))
    return (
        bits(value.data)
        if scipy.sparse.issparse(value)
        else np.asarray(value).tobytes()
        if isinstance(value, (np.ndarray, np.generic))
        else repr(value)
    )


class RunCase(Case):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=FOLDER))
        self.address = f"unix:{self.folder}/socket"

    def serve(self, *flags, simulated=False):
        """A daemon at self.address, until the test ends. Its log is added to the file `log`."""
        program = os.environ["REPRISE_TEST_SIMULATOR" if simulated else "REPRISE_DAEMON"]
        line = [program, "--listen", self.address, "--backend", "cuda" if simulated else "cpu", *flags]
        with (self.folder / "log").open("a") as log:
            before = self.log().count("listening")
            daemon = subprocess.Popen(line, stderr=log, env=os.environ | {"XDG_STATE_HOME": str(self.folder / "home")})
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)
        wait_until(lambda: self.log().count("listening") > before or daemon.poll() is not None)
        return daemon

    def log(self):
        return (self.folder / "log").read_text()

    def launch(self, command, *arguments):
        line = [os.environ["REPRISE_TEST_CLI"], command, "--server", self.address, *map(str, arguments)]
        process = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        """Its standard output if that is JSON, and else all that it has printed."""
        output, errors = process.communicate(timeout=300)
        self.assertEqual(process.returncode, status, output + errors)
        with contextlib.suppress(ValueError):
            return json.loads(output)
        return output + errors

    def cli(self, command, *arguments, status=0):
        return self.finish(self.launch(command, *arguments), status)

    def stepper(self, side, steps):
        scipy.io.mmwrite(self.folder / "A.mtx", poisson(side))
        np.save(self.folder / "u0.npy", np.linspace(0, 1, side * side))
        return [PROGRAMS / "stepper.py", "--in", "A=A.mtx", "--in", "u=u0.npy", "--set", f"steps={steps}"]

    def checkpoints(self, function, *arguments):
        """Runs it, and gives its result, its arguments afterwards, and a file for each check. Its daemon pauses at those."""
        folder, after = Path(tempfile.mkdtemp(dir=self.folder)), copy.deepcopy(arguments)
        result = function.run(*after, checkpoint=folder / "{number}.npz", checkpoint_every=1e-9)
        paths = (folder / f"{number}.npz" for number in itertools.count(1))
        return result, after, list(itertools.takewhile(Path.exists, paths))

    def resumes_everywhere(self, function, *arguments, elsewhere=None, most=None, rtol=1e-9):
        """With the bits of an unbroken run or, `elsewhere`, within rounding. Gives the number of checkpoints."""
        plain = copy.deepcopy(arguments)
        expected = function.run(*plain)
        result, after, files = self.checkpoints(function, *arguments)
        self.assertEqual(
            (outcome(result), bits(result._value), bits(after)), (outcome(expected), bits(expected._value), bits(plain))
        )
        for file in files[:: 1 + len(files) // most if most else 1]:
            again = copy.deepcopy(arguments)
            resumed = (elsewhere or function).run(*again, resume=file)
            if elsewhere:
                self.assertEqual(resumed.reason, expected.reason)
                assert_same((resumed._value, again), (expected._value, plain), file.name, rtol)
            else:
                self.assertEqual(outcome(resumed), outcome(expected), header_of(file))
                self.assertEqual(
                    (bits(resumed._value), bits(again)), (bits(expected._value), bits(plain)), header_of(file)
                )
        return len(files)
