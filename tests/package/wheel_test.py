"""The wheel, installed as a user would, with nothing of the checkout or the tarball in reach."""

import os
import sys

from manual import Reader


class WheelTest(Reader):
    def test_the_manuals_page(self) -> None:
        self.check([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv"])
        self.env["PATH"] = f"{self.folder}/venv/bin:/usr/bin:/bin"
        self.check(["python", "-m", "pip", "install", "--no-index", os.environ["REPRISE_TEST_WHEEL"]])
        self.follow("docs/python.md")
        self.check(["python", "-c", "from reprise.linalg import cg"])
        self.assertIn("roots.py is valid", self.check(["reprise", "check", "roots.py"]))
