"""The comparison with the peers runs, and agrees with NumPy. It times nothing that counts."""

import subprocess
import sys
import unittest
from pathlib import Path


class BenchTest(unittest.TestCase):
    def test_a_description_a_program_and_an_example(self):
        script = Path(__file__).parents[2] / "bench/jobs/compare.py"
        command = [sys.executable, "-B", script, "--quick", "--backend=cpu", "periodic", "lloyd", "spread"]
        rows = subprocess.check_output(command, text=True).splitlines()[2:]
        self.assertEqual(["NumPy " in row for row in rows], [True] * 4)

    def test_checkpoints(self):
        script = Path(__file__).parents[2] / "bench/jobs/checkpoints.py"
        table = subprocess.check_output([sys.executable, "-B", script, "--quick", "--backend=cpu"], text=True)
        self.assertIn("| a checkpoint of 4 MiB |", table)

    def test_whole_solves(self):
        script = Path(__file__).parents[2] / "bench/jobs/solvers.py"
        table = subprocess.check_output([sys.executable, "-B", script, "--quick", "--backend=cpu"], text=True)
        self.assertRegex(table, r"`elasticity.py` \| 1 \|")
