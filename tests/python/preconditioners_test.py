"""reprise.linalg's preconditioners, and the set-ups of three of them."""

import sys
from pathlib import Path

import numpy as np
import reprise
import scipy.sparse
from oracle import Case, numbers, poisson, session, simulator
from reprise import linalg

sys.path.append(str(Path(__file__).parents[2] / "bench/jobs"))
import systems

EXAMPLES = Path(__file__).parents[2] / "examples"


def applied(make, A, r):
    return make(A)(r)


def by_cg(make, A, b, x, *more):
    linalg.cg(A, b, x, make(A, *more))


def incomplete_product(A):
    """L @ U, by the definition."""
    a, pattern = A.toarray(), A.toarray() != 0
    for k in range(len(a)):
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :]) * pattern[k + 1 :, k + 1 :]
    return (np.tril(a, -1) + np.eye(len(a))) @ np.triu(a)


class PreconditionersTest(Case):
    def iterations(self, make, A, *more, **options):
        b, x = numbers(A.shape[0]), np.zeros(A.shape[0])
        result = self.jit(by_cg, **options).run(make, A, b, x, *more)
        self.assertEqual(result.reason, "CONVERGED", result.summary)
        self.assertLessEqual(np.linalg.norm(b - A @ x), 1e-8 * np.linalg.norm(b))
        return result.iterations

    def test_polynomials_save_passes(self):
        A = poisson(20)
        self.assertLess(2.5 * self.iterations(linalg.chebyshev, A, 4), self.iterations(linalg.jacobi, A))

    def test_incomplete_factors_are_those_of_the_definition(self):
        skew = scipy.sparse.eye_array(36, k=7) * (0.3 + 0.2j)
        for make, A in [(linalg.ic, poisson(6)), (linalg.ilu, (poisson(6) + skew).tocsc())]:
            r = numbers(36, A.dtype)
            for daemon, mode in [(session(), "auto"), (simulator(), "while"), (simulator(), "resident")]:
                fast = self.jit(applied, session=daemon, loop_mode=mode)
                np.testing.assert_allclose(incomplete_product(A) @ fast(make, A, r), r, 1e-11)
                self.assertNotIn("one after another", fast.explain(make, A, r).text)

    def test_a_bad_pivot_is_shifted(self):
        # Kershaw's matrix is definite, but one pivot of its incomplete factors is negative.
        kershaw = scipy.sparse.csr_array([[3.0, -2, 0, 2], [-2, 3, -2, 0], [0, -2, 3, -2], [2, 0, -2, 3]])
        self.assertLessEqual(self.iterations(linalg.ic, kershaw), 5)
        saddle = scipy.sparse.block_array([[None, poisson(3)], [poisson(3), None]], format="csr")
        executable = session().load_file(EXAMPLES / "ilu_gmres.py").instantiate({"A": saddle, "b": 1})
        self.assertEqual(executable.replay().reason, "CONVERGED")

    def test_repeated_and_unordered_entries_add_up(self):
        A = poisson(20)
        order = np.concatenate(
            [np.tile(np.arange(end - 1, start - 1, -1), 2) for start, end in zip(A.indptr, A.indptr[1:])]
        )
        halves = scipy.sparse.csr_array((A.data[order] / 2, A.indices[order], 2 * A.indptr))
        for make in [linalg.amg, linalg.ic]:
            self.assertEqual(self.iterations(make, halves), self.iterations(make, A))

    def test_multigrid_takes_as_many_passes_on_any_grid(self):
        few, many = (self.iterations(linalg.amg, poisson(side)) for side in (48, 200))
        self.assertLessEqual(many, min(1.5 * few, 12))
        self.assertLessEqual(self.iterations(linalg.amg, poisson(40), session=simulator()), few)

    def test_rigid_motions_make_elasticity_as_easy(self):
        A = systems.elasticity(30)
        self.assertLessEqual(self.iterations(linalg.amg, A, systems.rigid_motions(30)), 12)

    def test_matrices_that_multigrid_has_no_use_for(self):
        self.assertEqual(self.iterations(linalg.amg, scipy.sparse.diags_array(np.arange(1.0, 400)).tocsr()), 1)
        self.assertEqual(self.iterations(linalg.amg, poisson(5)), 1)
        neumann = poisson(30) - scipy.sparse.diags_array(poisson(30).sum(axis=1))
        b, x = neumann @ numbers(900), np.zeros(900)
        self.assertLess(self.jit(by_cg).run(linalg.amg, neumann.tocsr(), b, x).iterations, 15)
        np.testing.assert_allclose(neumann @ x, b, atol=1e-6)

    def test_a_set_up_runs_whenever_the_matrix_has_changed(self):
        A = poisson(21)
        for name in ["amg_cg.py", "ilu_cg.py"]:
            matrix, graph = session().upload(A * np.nan), session().load_file(EXAMPLES / name)
            executable = graph.instantiate({"A": matrix, "b": 1, "x": 0})
            self.assertRegex(executable.replay().message, "NaN or an infinity")
            matrix.write(A.data)
            first = executable.replay()
            self.assertEqual((first.reason, first.setup_seconds > 0), ("CONVERGED", True))
            matrix.write(A.data)
            self.assertEqual(executable.replay().setup_seconds, 0)

            # The same pattern needs no update, and gives the bits that a fresh start does.
            other = A + scipy.sparse.eye_array(441) / 8
            matrix.write(other.data)
            executable.buffer("x").write(np.zeros(441))
            again = executable.replay()
            self.assertEqual((again.setup_seconds > 0, again.updates), (True, first.updates))
            (fresh := graph.instantiate({"A": other, "b": 1})).replay()
            np.testing.assert_array_equal(executable.buffer("x").read(), fresh.buffer("x").read())

            compilations = reprise.status(session().address).compilations
            executable.update({"A": poisson(24), "b": 1, "x": 0})
            self.assertEqual(executable.replay().reason, "CONVERGED")
            self.assertEqual(reprise.status(session().address).compilations, compilations)

    def test_the_threads_change_no_bit(self):
        A, r = poisson(200), numbers(40_000)
        one, three = (self.jit(applied, session=session("--threads", count))(linalg.amg, A, r) for count in "13")
        np.testing.assert_array_equal(one, three)

    def test_its_memory_is_charged(self):
        small = session("--max-session-memory", "30MiB")
        graph, A = small.load_file(EXAMPLES / "amg_cg.py"), small.upload(poisson(400))
        with self.assertRaisesRegex(reprise.Error, r"the set-up of amg\(A\)") as refusal:
            graph.instantiate({"A": A, "b": 1})
        self.assertEqual(refusal.exception.code, "RESOURCE_EXHAUSTED")
        self.assertEqual(graph.instantiate({"A": poisson(200), "b": 1}).replay().reason, "CONVERGED")

    def test_it_can_be_cancelled(self):
        # The factors of a full matrix take seconds, but those of one with NaNs are never made.
        n = 2000
        matrix = session().upload(scipy.sparse.csr_array(np.ones((n, n))) * np.nan)
        executable = session().load_file(EXAMPLES / "ilu_cg.py").instantiate({"A": matrix, "b": 1})
        matrix.write((np.eye(n) + 1).ravel())
        replay = executable.start()
        replay.cancel()
        result = replay.wait()
        self.assertEqual((result.reason, result.loops), ("CANCELLED", []))

    def test_what_a_set_up_cannot_see_is_refused(self):
        A, r = poisson(3), numbers(9)
        self.refuses("def f(A, r):\n    return reprise.linalg.amg(2 * A)(r)", "passed in as it is", A, r)
        self.refuses("def f(A, r):\n    return reprise.linalg.amg(A, r + 1)(r)", "near_null_space must be", A, r)
        self.refuses("def f(A, r):\n    return reprise.linalg.ic(A)(r)", "needs a sparse matrix", A.toarray(), r)
