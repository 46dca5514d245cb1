"""Programs from the command line, where files give the types."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from oracle import FOLDER, Case, numbers, poisson, session

PROGRAMS = Path(__file__).parent / "programs"
sys.path.insert(0, str(PROGRAMS))
from lattice_boltzmann import lattice_boltzmann


class CliTest(Case):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=FOLDER))

    def cli(self, command, program, *arguments, status=0):
        line = [os.environ["REPRISE_TEST_CLI"], command, program, "--server", session().address, *arguments]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def test_annotations_and_an_import(self):
        scipy.io.mmwrite(self.folder / "A.mtx", poisson(4))
        result = json.loads(
            self.cli("run", PROGRAMS / "solve.py", "--in", "A=A.mtx", "--set", "b=1", "--out", "x=x.npy", "--json")
        )
        self.assertEqual((result["reason"], result["loops"][0]["name"]), ("CONVERGED", "cg"))
        np.testing.assert_allclose(poisson(4) @ np.load(self.folder / "x.npy"), 1)

    def test_a_result_is_a_buffer(self):
        np.save(self.folder / "solid.npy", solid := numbers((5, 4)) > 2)
        self.cli(
            "run",
            PROGRAMS / "lattice_boltzmann.py",
            "--in",
            "solid=solid.npy",
            "--sweep",
            "steps=2,3",
            "--out",
            "u=u{value}.npy",
        )
        np.testing.assert_allclose(np.load(self.folder / "u3.npy"), lattice_boltzmann(solid, 3), atol=1e-14)
        self.assertIn(
            "it declares solid, u",
            self.cli("run", PROGRAMS / "lattice_boltzmann.py", "--in", "solid=solid.npy", "--out", "v=v.npy", status=1),
        )

    def test_one_text_serves_each_kind_of_file(self):
        (self.folder / "times.py").write_bytes(b"\xef\xbb\xbfdef times(A, x):\r\n\treturn A @ x, x > 1\r\n")
        A, x = np.array([[1, 2], [0, 3]], np.int16), np.array([1, 2], np.int8)
        np.save(self.folder / "A.npy", A)
        np.save(self.folder / "x.npy", x)
        scipy.sparse.save_npz(self.folder / "A.npz", scipy.sparse.csr_array(A, dtype=np.float32))
        (self.folder / "A.csv").write_text("a,b\n1,2\n0,3\n")
        (self.folder / "x.txt").write_text("1\n2\n")
        for matrix, vector, dtype in [
            ("A.npy", "x.npy", np.int16),
            ("A.npz", "x.npy", np.float32),
            ("A.csv", "x.txt", np.float64),
        ]:
            self.cli(
                "run",
                "times.py",
                "--in",
                f"A={matrix}",
                "--in",
                f"x={vector}",
                "--out",
                "result=y.npy",
                "--out",
                "result1=m.npy",
            )
            np.testing.assert_array_equal(np.load(self.folder / "y.npy"), np.array([5, 6], dtype), strict=True)
            np.testing.assert_array_equal(np.load(self.folder / "m.npy"), x > 1, strict=True)

    def test_each_point_of_a_sweep_starts_afresh(self):
        (self.folder / "add.py").write_text("def add(x, by):\n    x += by\n")
        (self.folder / "x.txt").write_text("1 2")
        self.cli("run", "add.py", "--in", "x=x.txt", "--sweep", "by=1,2.5", "--out", "x={value}.txt")
        self.assertEqual((self.folder / "2.5.txt").read_text().split(), ["3.5", "4.5"])

    def test_the_entry(self):
        (self.folder / "tools").mkdir()
        (self.folder / "tools/more.py").write_text("def two():\n    return 2\n")
        text = "import argparse\nfrom tools import (  # ours\n    more)\ndef one():\n    return more.two()\n{}\nif __name__ == '__main__':\n    with open('x') as f:\n        class A: pass\n"
        (self.folder / "my-code.py").write_text(text.format(""))
        self.cli("run", "my-code.py", "--out", "result=r.txt")
        self.assertEqual((self.folder / "r.txt").read_text(), "2\n")
        (self.folder / "my-code.py").write_text(text.format("def other(x, n=3):\n    yield x"))
        self.assertIn("of one, other; name one, as in my-code.py:FUNCTION", self.cli("check", "my-code.py", status=1))
        self.assertIn("is valid", self.cli("check", "my-code.py:one"))
        self.assertIn('missing input "x"', self.cli("run", "my-code.py:other", status=1))
        (self.folder / "bad.py").write_bytes(b"def bad(x):\n    return x +\n")
        self.assertIn("bad.py:2: syntax error", self.cli("check", "bad.py", status=1))
        (self.folder / "bad.py").write_bytes(b"\n# \xe9\n")
        self.assertIn("bad.py:2: the text is not UTF-8", self.cli("check", "bad.py", status=1))

    def test_modules_mean_what_they_do_under_python(self):
        (self.folder / "pk").mkdir()
        files = {
            "pk/__init__.py": "from .a import *",
            "pk/a.py": "from . import b\n__all__ = ['K']\nK, J = b.K, 50",
            "pk/b.py": "K = 2",
            "a.py": "K = 1\ndef f(): return K",
            "broken.py": "(",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)
        entry = "\ndef p(by=1, on=False):\n    return (a.f() + K + J) * by**3 * (not on)\nif __name__ == '__main__':\n    import broken"
        (self.folder / "p.py").write_text("J = 1\nfrom pk import *\nimport a\na.K = 7" + entry)
        self.cli("run", "p.py", "--set", "by=1e7", "--set", "on=False", "--out", "result=r.txt")
        self.assertEqual(float((self.folder / "r.txt").read_text()), 1e22)
        for statement in [
            "import a; setattr(a, 'K', 7)",
            "globals().update(K=2)",
            "try:\n    from a import *\nexcept ImportError: pass",
        ]:
            (self.folder / "p.py").write_text(f"K = 1\n{statement}\ndef p():\n    return K")
            self.assertIn("p.py:2", self.cli("check", "p.py", status=1))

    def test_a_result_that_was_never_returned_is_not_written(self):
        (self.folder / "p.py").write_text("def p(x: F64[2], a=1):\n    x += 1\n    assert a < 3\n    return x, x * a")
        self.cli("run", "p.py", "--set", "a=5", "--out", "result=r.txt", "--out", "x=x.txt", status=3)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["p.py", "x.txt"])
