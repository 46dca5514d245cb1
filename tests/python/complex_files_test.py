"""Complex numbers pass between the command line and NumPy's and SciPy's own readers and writers."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from oracle import numbers, session

PROGRAM = """
from reprise import C128, F64
def given(A):
    return A @ [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
def declared(A: C128[3, 3]):
    return A
def real(A: F64[3, 3]):
    return A
"""


class ComplexFilesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "f.py").write_text(PROGRAM)
        self.z = numbers((3, 3), complex) * [1, 1e-30, 1e30]

    def run_cli(self, function, source, target="out.npy"):
        output = f"{'result' if function == 'given' else 'A'}={target}"
        command = [os.environ["REPRISE_TEST_CLI"], "run", f"f.py:{function}", "--in", f"A={source}", "--out", output]
        return subprocess.run(
            [*command, "--server", session().address], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def assert_reads(self, function, source, expected):
        self.assertEqual(self.run_cli(function, source).returncode, 0, source)
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), expected, source)

    def test_what_they_write_is_read(self):
        hermitian, matrix = self.z + self.z.conj().T, scipy.sparse.csr_array(self.z)
        np.save(self.folder / "a.npy", np.asfortranarray(self.z, ">c16"))
        scipy.sparse.save_npz(self.folder / "a.npz", matrix)
        scipy.io.mmwrite(self.folder / "a.mtx", matrix)
        scipy.io.mmwrite(self.folder / "dense.mtx", hermitian, symmetry="hermitian")
        scipy.io.mmwrite(self.folder / "half.mtx", scipy.sparse.coo_array(hermitian), symmetry="hermitian")
        for name in ["a.npy", "a.npz", "a.mtx", "dense.mtx", "half.mtx"]:
            for function in ["given", "declared"]:
                self.assert_reads(function, name, self.z if name.startswith("a.") else hermitian)
            self.assertIn("complex numbers, which do not fit in F64", self.run_cli("real", name).stderr)
        np.savetxt(self.folder / "a.txt", self.z)
        self.assert_reads("declared", "a.txt", self.z)
        self.assertIn("declare the buffer C128", self.run_cli("real", "a.txt").stderr)
        (self.folder / "a.csv").write_text("u,v,w\n1+2i,-3e-1j,4\n(1e+1-2E-1j),0j,5\n6,7,8\n")
        self.assert_reads("declared", "a.csv", [[1 + 2j, -0.3j, 4], [10 - 0.2j, 0, 5], [6, 7, 8]])

    def test_they_read_what_is_written(self):
        np.save(self.folder / "a.npy", self.z)
        for name, read in [
            ("z.csv", lambda path: np.loadtxt(path, complex, delimiter=",")),
            ("z.mtx", lambda path: scipy.io.mmread(path, spmatrix=False)),
        ]:
            self.run_cli("declared", "a.npy", name)
            np.testing.assert_array_equal(read(self.folder / name), self.z)
            self.assert_reads("declared", name, self.z)
