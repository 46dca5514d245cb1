"""Looking at a replay while it goes on."""

import threading

import numpy as np
import reprise
from oracle import assert_same, numbers, session, simulator
from runs import RunCase, wait_until

ENDLESS = """
def endless(u: F64[300], v: F64[300], steps=0):
    for _ in range(steps):
        for _ in iterate(3, name="inner", monitors={"first": lambda: u[0]}):
            u += 1
        v[:] = -u
"""


class SnapshotsTest(RunCase):
    def taken(self, function, *arguments, **options):
        seen = []
        self.assertTrue(function.run(*arguments, on_snapshot=seen.append, **options).ok)
        return seen

    def test_a_variable_is_what_python_would_have(self):
        texts = {
            "in place": "u += np.roll(u, 1) * k",
            "rebound": "u = u + np.roll(u, 1) * k",
            "traded": "v[:] = u + np.roll(u, 1) * k; u, v = v, u",
            "copied": "v = u.copy(); u[1:] = v[1:] + v[:-1] * k",
        }
        ways = [{}, {"loop_mode": "host"}, *[{"session": simulator(), "loop_mode": m} for m in ["while", "resident"]]]
        for name, text in texts.items():
            source = f"def f(u, v, steps):\n    for k in range(steps):\n        {text}\n    return u"
            for way in ways:
                with self.subTest(name, way=way.get("loop_mode")):
                    function, u = self.jit(source, **way), numbers(100, np.complex128 if name == "rebound" else float)
                    seen = self.taken(function, u.copy(), u * 0, 9, snapshot="u", snapshot_every=3)
                    self.assertEqual([(each.loop, each.iteration) for each in seen], [("f", 3), ("f", 6), ("f", 9)])
                    assert_same(
                        [each["u"] for each in seen], [function.function(u.copy(), u * 0, n) for n in (3, 6, 9)]
                    )

    def test_a_loop_over_scalars_and_one_that_fails(self):
        function = self.jit("def f(n):\n    x = 0.0\n    for k in range(n):\n        x += k\n    return x")
        seen = self.taken(function, 200_001, snapshot="x", snapshot_every=50_000)
        self.assertEqual([each["x"] for each in seen], [n * (n - 1) / 2 for n in range(50_000, 200_001, 50_000)])
        function = self.jit("def f(x):\n    for _ in iterate(4, until=lambda: x[0] < 0):\n        x += 1")
        result = function.run(np.zeros(2), snapshot="x", snapshot_every=2, on_snapshot=(seen := []).append)
        self.assertEqual((result.reason, [each["x"][0] for each in seen]), ("MAX_ITERATIONS", [2, 4]))

    def test_names_that_would_mislead_are_refused(self):
        text = "def f(u, b):\n    w = u * 2\n    for _ in range(4):\n        t = np.sin(w)\n        w = w + t.sum() * t\n    return w"
        for options, cause in [
            ({"snapshot": "u"}, 'never changes "u"; the arrays that it changes are "w"'),
            ({"snapshot": "t"}, '"t" (is not kept|names nothing)'),
            ({"snapshot": "x"}, '"x" names nothing'),
            ({"snapshot": "w", "snapshot_loop": "g"}, 'no loop is named "g"; there are "f"'),
            ({"snapshot": "w", "snapshot_every": 0}, "every 0 passes"),
            ({}, "both names and a callback"),
        ]:
            with self.assertRaisesRegex(reprise.Error, cause):
                self.taken(self.jit(text), numbers(50), numbers(50), **options)

    def test_a_slow_reader_loses_none_and_holds_up_no_other(self):
        self.serve("--max-pass", "200ms")
        text = "def f(u, steps):\n    for _ in range(steps):\n        u += 1"
        slow, other = [self.jit(text, session=reprise.Session(self.address)) for _ in range(2)]
        seen = []

        def read(snapshot):
            seen.append(snapshot["u"][-1])
            if snapshot.iteration == 1:
                other(v := np.zeros(3), 10**6)
                self.assertEqual(v[0], 10**6)
                threading.Event().wait(0.6)
                self.assertEqual(reprise.status(self.address).running_replays, 1)

        self.assertTrue(slow.run(np.zeros(2**19), 40, snapshot="u", on_snapshot=read).ok)
        self.assertEqual(seen, list(range(1, 41)))

    def test_the_files_of_an_inner_loop(self):
        self.address = session().address
        (self.folder / "endless.py").write_text("from reprise import iterate" + ENDLESS)
        flags = ["--snapshot", "u=u{iteration:02}.txt", "--snapshot-every", "2", "--snapshot-loop", "inner"]
        self.cli("run", "endless.py", "--set", "steps=2", *flags)
        self.assertEqual(
            {path.name: np.loadtxt(path)[0] for path in self.folder.glob("u*")}, {"u00-02.txt": 2, "u01-02.txt": 5}
        )
        self.assertIn("need each other", self.cli("run", "endless.py", *flags[:2], status=2))

    def test_get_and_the_history_while_it_runs(self):
        self.serve("--allow-kernels")
        (self.folder / "endless.py").write_text("from reprise import iterate" + ENDLESS)
        for name, kernels in [("plain", False), ("worker", True)]:
            with reprise.Session(self.address, name=name, create=True, kernels=kernels) as named:
                named.load_file(self.folder / "endless.py").instantiate(steps=2**60).release()
            history = self.folder / f"{name}.csv"
            replay = self.launch("replay", name, "--history", history, "--json")
            wait_until(lambda: history.exists() and len(history.read_text().splitlines()) > 20)  # noqa: B023
            for _ in range(3):
                at = self.cli("get", name, "--out", "u=u.npy", "--out", "v=v.txt", "--json")["iteration"]
                np.testing.assert_array_equal(
                    [np.load(self.folder / "u.npy"), -np.loadtxt(self.folder / "v.txt")], 3 * at
                )
            self.cli("cancel", name)
            self.assertGreaterEqual(self.finish(replay, 3)["iterations"], at)
