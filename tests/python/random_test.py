"""Random programs against NumPy, and resumed from every check. REPRISE_TEST_SEEDS=FIRST:COUNT chooses others."""

import os

import numpy as np
import reprise
from oracle import session
from random_programs import LENGTH, program
from runs import AT_EVERY_CHECK, RunCase

FIRST, COUNT = map(int, os.environ.get("REPRISE_TEST_SEEDS", "1:30").split(":"))


def arguments(seed):
    random = np.random.default_rng(seed)
    shapes = [LENGTH] * 4 + [(3, LENGTH), 2 * LENGTH]
    return *[random.integers(0, 50, shape) for shape in shapes], int(random.integers(9)), int(random.integers(9))


class RandomTest(RunCase):
    def test_they_agree_or_are_refused(self):
        refused = resumed = 0
        for seed in range(FIRST, FIRST + COUNT):
            with self.subTest(seed=seed):
                function = self.jit(
                    program(seed), session=session(*AT_EVERY_CHECK), loop_mode="host" if seed % 3 == 0 else None
                )
                for values in range(6):
                    try:
                        self.agree(function, *arguments([seed, values]))
                        resumed += self.resumes_everywhere(function, *arguments([seed, values])) if values < 2 else 0
                    except reprise.Error as error:
                        self.assertIn("cannot be settled when compiling", str(error))
                        refused += 1
        self.assertLess(refused, 6 * COUNT // 3)
        self.assertGreater(resumed, COUNT)
