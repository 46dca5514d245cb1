"""Whole codes, as people write them, on the CPU and on the simulated GPU."""

import os
import sys
from pathlib import Path

import numpy as np
from oracle import Case, numbers, poisson

sys.path.insert(0, str(Path(__file__).parent / "programs"))
import fluids
import layers
import particles
import textbook
from adaptive import adaptive
from arnoldi import arnoldi
from gray_scott import gray_scott
from lattice_boltzmann import lattice_boltzmann
from many_right_sides import many_right_sides
from multigrid import multigrid
from solve import solve


def small(shape, seed=0):
    return abs(numbers(shape, seed=seed)) / 4


def integers(shape, below, dtype=np.int64, seed=0):
    return np.random.default_rng(seed).integers(0, below, shape).astype(dtype)


def single(shape):
    return numbers(shape, np.float32) / 4


A = poisson(5)
CODES = [
    (solve, A, numbers(25), np.zeros(25)),
    (multigrid, np.zeros((33, 33))),
    (gray_scott, small((6, 7)), small((6, 7), 1), 5),
    (lattice_boltzmann, small((8, 5)) > 0.6, 4),
    (many_right_sides, A, numbers((25, 3))),
    (arnoldi, A, numbers(25), 6),
    (adaptive, numbers((2, 5)), small(5), 0.3),
    (fluids.cavity, *np.zeros((3, 7, 9)), 9, 7, 3),
    (fluids.limited_diffusion, numbers((9, 8, 3)), np.zeros((5, 4, 3)), small((5, 4, 3))),
    (fluids.vertical_advection, numbers((3, 4, 5)), small((3, 4, 5)), small((4, 4, 5))),
    (fluids.wave, numbers(40), 7),
    (fluids.gauss_seidel, numbers((6, 6)), 2),
    (fluids.maxwell, numbers((4, 5)), small((4, 5)), small((4, 5), 1), numbers(3)),
    (particles.gravity, small((6, 1)), numbers((6, 3)), small((6, 3)), 0.2, 0.05),
    (particles.pair_forces, numbers((5, 3))),
    (particles.deposit, numbers(30), small(30), 5),
    (particles.orbits, numbers(70)),
    (particles.escape, np.linspace(-2, 1, 9), np.linspace(-1, 1, 6), 8),
    (textbook.cholesky, poisson(3).toarray()),
    (textbook.eliminate, numbers((6, 6)), numbers(6)),
    (textbook.householder, numbers((6, 4))),
    (textbook.levinson, small(7) / 4),
    (textbook.correlation, numbers((9, 4))),
    (textbook.rows_times, A.indptr.astype(np.uint32), A.indices.astype(np.uint32), A.data, numbers(25)),
    (textbook.shortest_paths, integers((6, 6), 50, np.int32)),
    (textbook.folding, integers(12, 4, np.int32)),
    (textbook.edit_distance, integers(9, 3, np.uint8), integers(7, 3, np.uint8, 1)),
    (textbook.checksum, integers(20, 256, np.uint8)),
    (textbook.sieve, 200),
    (textbook.viterbi, numbers(3), numbers((3, 3)), numbers((3, 4)), integers(8, 4)),
    (
        layers.classify,
        single((3, 6, 6, 2)),
        single((3, 3, 2, 2)),
        [{"weights": single((n, 4)), "bias": single(4)} for n in (8, 4)],
    ),
    (layers.attention, small((5, 6)), numbers((6, 18)), 2),
    (layers.train, numbers((7, 3)), integers(7, 2), [numbers((3, 4)), numbers((4, 2))], 3),
]


class CodesTest(Case):
    def test_on_the_cpu(self):
        for function, *arguments in CODES:
            with self.subTest(function.__name__):
                self.agree(function, *arguments, rtol=1e-4 if function is layers.classify else 1e-7)

    def test_on_the_simulator(self):
        chosen = [
            solve,
            arnoldi,
            adaptive,
            fluids.wave,
            particles.orbits,
            particles.deposit,
            textbook.eliminate,
            textbook.folding,
        ]
        for function, *arguments in CODES:
            if function in chosen or os.environ.get("REPRISE_TEST_ALL"):
                with self.subTest(function.__name__):
                    self.agree_on_the_simulator(
                        function, *arguments, rtol=1e-4 if function is layers.classify else 1e-7
                    )
