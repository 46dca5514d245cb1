"""Which runs count as the same, and what the command line keeps across stops."""

import signal

import numpy as np
import reprise
from oracle import numbers, poisson, session
from runs import AT_EVERY_CHECK, RunCase, wait_until

GROW = """
from reprise import F64, iterate

def grow(u: F64["n"], steps: int = 4):
    for _ in iterate(steps, monitors={"first": lambda: u[0]}):
        u += 1
    return u.sum()

def twice(u: F64["n"]):
    for start in [0, 0]:
        u[:] = start
        grow(u)
"""
ENDLESS = ["grow.py:grow", "--set", "steps=1e15"]
SAME_FILE = ["--checkpoint", "state.npz", "--resume", "state.npz"]


class ResumesTest(RunCase):
    daemon = staticmethod(lambda: session(*AT_EVERY_CHECK))

    def setUp(self):
        super().setUp()
        (self.folder / "grow.py").write_text(GROW)

    def test_a_matrix_that_a_set_up_reads_must_be_as_it_began(self):
        text = """
        def f(A, x):
            M = reprise.linalg.ilu(A)
            for _ in range(4):
                x += M(np.ones_like(x))
                A.data[:] *= 0.5
        """
        function, A, x = self.jit(text, loop_mode="host"), poisson(4), numbers(16)
        self.assertEqual(self.resumes_everywhere(function, A, x), 4)
        file = self.checkpoints(function, A, x)[2][2]
        with self.assertRaisesRegex(reprise.Error, 'other inputs: "A"'):
            function.run(A / 4, x, resume=file)

    def test_an_executables_own_buffer_is_an_input(self):
        executable = self.daemon().load_file(f"{self.folder}/grow.py:grow").instantiate(n=3)
        files = {"checkpoint": self.folder / "own.npz", "resume": self.folder / "own.npz"}
        executable.replay(**files)
        executable.buffer("u").write(np.full(3, 50.0))
        with self.assertRaisesRegex(reprise.Error, 'other inputs: "u"'):
            executable.replay(**files)

    def test_a_saved_session_knows_what_its_run_has_left(self):
        daemon = self.serve()
        self.cli("submit", "kept", *ENDLESS, "--set", "n=3")
        self.cli("replay", "kept", "--timeout", "10ms", "--checkpoint", "state.npz", status=3)
        self.cli("replay", "kept", "--timeout", "10ms", "--checkpoint", "later.npz", "--resume", "state.npz", status=3)
        daemon.terminate()
        daemon.wait()
        self.serve()
        self.cli("get", "kept", "--out", "u=u.npy")
        self.assertIn("before the program returned", self.cli("get", "kept", "--out", "result=sum.npy", status=3))
        self.cli("replay", "kept", "--timeout", "10ms", "--resume", "state.npz", status=3)

    def test_one_file_in_and_out_after_a_stop_and_then_a_kill(self):
        self.serve()
        np.save(self.folder / "u.npy", np.zeros(3))
        line = ["run", *ENDLESS, "--in", "u=u.npy", "--out", "u=u.npy", *SAME_FILE, "--json"]
        self.cli(*line, "--timeout", "10ms", status=3)
        first = (self.folder / "state.npz").read_bytes()
        run = self.launch(*line, "--checkpoint-every", "10ms")
        wait_until(lambda: (self.folder / "state.npz").read_bytes() != first)
        run.kill()
        run.wait()
        result = self.cli(*line, "--timeout", "10ms", status=3)
        np.testing.assert_array_equal(np.load(self.folder / "u.npy"), result["iterations"])

    def test_a_history_of_two_loops_with_the_same_rows(self):
        self.serve(*AT_EVERY_CHECK)
        line = ["run", "grow.py:twice", "--set", "n=3", "--loop-mode", "host", "--history", "history.csv"]
        self.cli(*line, "--checkpoint", "{number}.npz", "--checkpoint-every", "1ns")
        whole = (self.folder / "history.csv").read_text()
        for number in range(1, 9):
            self.cli(*line, "--resume", f"{number}.npz")
            self.assertEqual((self.folder / "history.csv").read_text(), whole, number)

    def test_a_hang_up_saves_it(self):
        self.serve()
        run = self.launch("run", *ENDLESS, "--set", "n=3", "--history", "history.csv", "--checkpoint", "{number}.npz")
        wait_until((self.folder / "history.csv").exists)
        run.send_signal(signal.SIGHUP)
        self.assertIn("saved 1.npz", self.finish(run, 3))

    def test_names_that_would_cost_a_file_or_a_resume(self):
        self.serve()
        np.savez(self.folder / "in.npz", u=np.zeros(3))
        line = ["run", "grow.py:grow", "--in", "u=in.npz#u"]
        self.assertIn("is an input", self.cli(*line, "--checkpoint", "./in.npz", status=2))
        self.assertIn("with its number", self.cli(*line, "--resume", "{number}.npz", status=1))
        self.assertIn("{iteration}", self.cli(*line, "--snapshot", "u={iter}.npy", "--snapshot-every", "1", status=2))
