"""Checkpoints: what they hold, and that a run goes on from each."""

import json
import shutil
import sys

import numpy as np
import reprise
from codes_test import CODES
from oracle import assert_same, numbers, plainly, poisson, session, simulator
from runs import AT_EVERY_CHECK, PROGRAMS, STORED, RunCase, header_of

sys.path.insert(0, str(PROGRAMS))
from split_step import split_step
from stepper import stepper

ROWS = """
def rows(table, by):
    for i in range(1, len(table)):
        row = table[i, : i + 1]
        for _ in reprise.iterate(2):
            row += by
"""


def pausing():
    return session(*AT_EVERY_CHECK)


class CheckpointsTest(RunCase):
    daemon = staticmethod(pausing)

    def test_every_check_of_a_nested_solve(self):
        arguments = poisson(4), numbers(16)
        checks = sum(loop.total_iterations for loop in self.jit(stepper).run(*arguments[:1], numbers(16)).loops)
        for mode in ["host", "resident"]:
            self.assertEqual(self.resumes_everywhere(self.jit(stepper, loop_mode=mode), *arguments), checks)

    def test_whole_codes(self):
        for function, *arguments in CODES[::3]:
            with self.subTest(function.__name__):
                self.resumes_everywhere(self.jit(function), *arguments, most=6)

    def test_each_mode_of_a_gpu_and_from_there_to_a_cpu_and_back(self):
        arguments, on_cpu = (poisson(9), numbers(81), 2), self.jit(stepper)
        for mode in ["while", "resident", "host"]:
            with self.subTest(mode):
                on_gpu = self.jit(stepper, session=simulator(*AT_EVERY_CHECK), loop_mode=mode)
                self.assertGreater(self.resumes_everywhere(on_gpu, *arguments, most=5), 20)
                self.resumes_everywhere(on_gpu, *arguments, elsewhere=on_cpu, most=5)
                self.resumes_everywhere(on_cpu, *arguments, elsewhere=on_gpu, most=5)

    def test_other_plans_have_the_same_arrays(self):
        def waves(psi, A, steps):
            M, x = reprise.linalg.amg(A), np.zeros(A.shape[0])
            for _ in range(steps):
                psi = np.fft.ifft(np.fft.fft(psi) * 1j) + x[:1]
                reprise.linalg.cg(A, x + 1, x, M, 1e-12)
            return psi, x

        arguments = numbers(512, np.complex128), poisson(20), 2
        for flags in [("--tune=none", "--fuse=false", "--repack=false"), ("--tune=all",)]:
            other = self.jit(waves, session=session(*flags))
            self.assertGreater(self.resumes_everywhere(self.jit(waves), *arguments, elsewhere=other, most=4), 10)

    def test_a_counter_that_may_have_no_value(self):
        text = """
        def f(x, n):
            for k in range(2, n):
                x *= 2
                if x[0] > 1e9:
                    break
            for _ in range(3):
                x += np.ones(k + 1).sum() if n > 2 else 1
        """
        for n in [-4, 0, 4]:
            self.assertEqual(self.resumes_everywhere(self.jit(text, loop_mode="host"), numbers(40), n), max(3, n + 1))

    def test_a_matrix_that_the_graph_writes(self):
        text = """
        def f(A, x):
            for _ in range(5):
                x[:] = A @ x + A.T @ x
                A.data[:] *= 0.5
        """
        self.assertEqual(self.resumes_everywhere(self.jit(text, loop_mode="host"), poisson(12), numbers(144)), 5)

    def test_numpy_opens_it_under_the_names_in_the_source(self):
        A, u = poisson(4), numbers(16)
        *_, files = self.checkpoints(self.jit(stepper), A, u)
        header = header_of(files[-1])
        self.assertEqual((header["version"], header["loop"]), (1, "solve"))
        with np.load(files[-1]) as saved:
            self.assertLessEqual({"u", "old", "energy", "r", "p", "rr", "random.state"}, set(saved))
            self.assertFalse({"q", "alpha", "A"} & set(saved))
            self.assertEqual((saved["stepper.iteration"], saved["energy"][2]), (2, 0))
            np.testing.assert_allclose(saved["u"] @ saved["u"], saved["energy"][1])

    def test_one_of_format_1_goes_on(self):
        self.serve()
        shutil.copy(STORED / "checkpoint-1.npz", self.folder)
        result = self.cli(
            "run",
            STORED / "stepper.py",
            *self.stepper(4, 3)[1:],
            "--resume",
            "checkpoint-1.npz",
            "--out",
            "energy=e.npy",
            "--json",
        )
        self.assertEqual((result["reason"], result["iterations"]), ("COMPLETED", 3))
        assert_same(np.load(self.folder / "e.npy"), plainly(stepper, poisson(4), np.linspace(0, 1, 16)), rtol=1e-9)

    def test_another_run_is_refused_with_the_difference_and_nothing_changes(self):
        A, u = poisson(4), numbers(16)
        function = self.jit(stepper)
        file = self.checkpoints(function, A, u)[2][5]
        other = A.copy()
        other.indices[:2] = other.indices[1::-1]
        for arguments, cause in [
            ((A, u + 1), '"u" was F64.16. of CRC'),
            ((A * 2, u.copy()), '"A" was .* of CRC'),
            ((other, u.copy()), '"A" was .* with pattern'),
            ((poisson(5), numbers(25)), r'"A" was F64.16, 16.* is now F64.25, 25'),
        ]:
            before = arguments[1].copy()
            with self.assertRaisesRegex(reprise.Error, f"6.npz: .*other inputs: {cause}"):
                function.run(*arguments, resume=file)
            np.testing.assert_array_equal(arguments[1], before)
        file = self.checkpoints(function, A, u, 3)[2][5]
        with self.assertRaisesRegex(reprise.Error, '"steps" was 3, and is now 4'):
            function.run(A, u, 4, resume=file)
        with self.assertRaisesRegex(reprise.Error, "another graph: the function differs"):
            self.jit(split_step).run(numbers(8, np.complex128), numbers(8), resume=file)

    def test_damage_anywhere_is_refused_or_harmless(self):
        function, table = self.jit(ROWS), numbers((4, 4))
        _, (expected, _), files = self.checkpoints(function, table, 1.0)
        whole, damaged, refused = files[3].read_bytes(), self.folder / "damaged.npz", 0
        flipped = [whole[:k] + bytes([whole[k] ^ 16]) + whole[k + 1 :] for k in range(0, len(whole), 7)]
        for content in [*flipped, *[whole[:k] for k in range(0, len(whole), 97)]]:
            damaged.write_bytes(content)
            try:
                function.run(got := table.copy(), 1.0, resume=damaged)
                np.testing.assert_array_equal(got, expected)
            except reprise.Error as error:
                self.assertIn("damaged.npz", str(error))
                refused += 1
        self.assertGreater(refused, len(flipped) // 2)

    def test_the_daemon_trusts_no_counter_and_no_shape(self):
        function, table = self.jit(ROWS), numbers((4, 4))
        file = self.checkpoints(function, table, 1.0)[2][4]
        with np.load(file) as opened:
            saved = dict(opened)

        def resume(**changes):
            np.savez(self.folder / "forged.npz", **{k: v for k, v in (saved | changes).items() if v is not None})
            return function.run(table.copy(), 1.0, resume=self.folder / "forged.npz")

        self.assertTrue(resume().ok)
        counters = [name for name, value in saved.items() if value.dtype == np.int64 and name != "rows#2.iteration"]
        self.assertLessEqual({"i", "rows.iteration", "rows.max_iterations"}, set(counters))
        for name in counters:
            for value in [-(2**40), 5, 2**40]:
                with (
                    self.subTest(name=name, value=value),
                    self.assertRaisesRegex(reprise.Error, "could never have come"),
                ):
                    resume(**{name: np.int64(value)})
        later = json.dumps(header_of(file) | {"version": 2}).encode()
        for changes, cause in [
            ({"table": np.zeros((4, 5))}, r'"table" is F64.4, 5., not F64.4, 4.'),
            ({"table": None}, 'lacks the array "table"'),
            ({"more": np.zeros(2)}, '"more" too many'),
            ({"__header__": np.bytes_(b"{")}, "header cannot be read"),
            ({"__header__": None}, "no checkpoint"),
            ({"__header__": np.bytes_(later)}, "needs a later release"),
        ]:
            with self.assertRaisesRegex(reprise.Error, cause):
                resume(**changes)

    def test_time_limits_in_a_row_with_the_arrays_as_they_come_back(self):
        function, file = self.jit(stepper), self.folder / "state.npz"
        expected, u = function(poisson(4), numbers(16), 4), numbers(16)
        reasons = [
            (result := function.run(poisson(4), u, 4, checkpoint=file, resume=file, timeout=1e-9)).reason
            for _ in range(6)
        ]
        self.assertEqual(reasons, ["TIMED_OUT"] * 4 + ["COMPLETED"] * 2)
        self.assertEqual((result.value.tobytes(), result.iterations, result.seconds), (expected.tobytes(), 4, 0))

    def test_a_long_outer_pass_is_saved_further_in(self):
        text = """
        def f(x, passes):
            for _ in range(2):
                for _ in reprise.iterate(passes):
                    x += 1
        """
        function, file, x = self.jit(text), self.folder / "state.npz", np.zeros(3)
        result = function.run(x, 2**60, timeout=0.05, checkpoint=file)
        self.assertEqual((result.interrupted, result.checkpointed, x[0]), (True, True, 0))
        with np.load(file) as saved:
            self.assertEqual(saved["x"][0], saved["f#2.iteration"])
            self.assertGreater(saved["x"][0], 0)

    def test_one_that_cannot_be_written(self):
        function = self.jit("def f(x):\n    for _ in reprise.iterate(3):\n        x += 1")
        with self.assertRaisesRegex(reprise.Error, "nowhere/state.npz: cannot write"):
            function.run(np.zeros(2), checkpoint=self.folder / "nowhere/state.npz")
        (folder := self.folder / "gone").mkdir()
        result = function.run(
            x := np.zeros(2),
            checkpoint=folder / "state.npz",
            checkpoint_every=1e-9,
            snapshot="x",
            on_snapshot=lambda _: shutil.rmtree(folder, ignore_errors=True),
        )
        self.assertEqual((result.reason, x[0]), ("COMPLETED", 3))
        self.assertIn("gone/state.npz: cannot write", result.checkpoint_error)
