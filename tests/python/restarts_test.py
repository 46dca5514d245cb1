"""Named sessions, from one daemon to the next."""

import json
import shutil
import signal
import socket
import stat
from pathlib import Path

import numpy as np
import reprise
from runs import STORED, RunCase, wait_until

ADD = 'params { name: "by" f64: 1 } buffers { name: "x" shape: "n" } nodes { compute: "x += by" }'


class RestartsTest(RunCase):
    def restart(self, daemon, *flags, **options):
        daemon.terminate()
        self.assertEqual(daemon.wait(60), 0, self.log())
        return self.serve(*flags, **options)

    def test_a_session_comes_back_as_it_was(self):
        daemon = self.serve()
        for name in ["kept", "twin"]:
            self.cli("submit", name, *self.stepper(5, 2), "--loop-mode", "host")
            self.cli("update", name, "--set", "steps=3")
            self.cli("replay", name)
        self.cli("replay", "twin", "--out", "u=twin.npy")
        self.cli("destroy", "twin")
        daemon = self.restart(self.restart(daemon))
        (folder,) = (self.folder / "home/reprise").iterdir()
        modes = [stat.S_IMODE(path.stat().st_mode) for path in [folder.parent, folder, *folder.iterdir()]]
        self.assertEqual(modes, [0o700, 0o700, 0o600])
        (listed,) = self.cli("list", "--json")["sessions"]
        self.assertEqual((listed["name"], listed["graph"], listed["replays"]), ("kept", "stepper", 1))
        self.assertIn("exists", self.cli("submit", "kept", *self.stepper(5, 2), status=1))

        result = self.cli("replay", "kept", "--out", "u=u.npy", "--json")
        self.assertEqual((result["iterations"], result["loops"][0]["mode"]), (3, "host"))
        self.assertEqual((self.folder / "u.npy").read_bytes(), (self.folder / "twin.npy").read_bytes())
        self.cli("update", "kept", *self.stepper(6, 1)[1:])
        self.restart(daemon)
        self.cli("destroy", "kept")
        self.assertEqual(list(folder.iterdir()), [])

    def test_executables_still_share_their_buffers_in_a_worker_and_on_another_device(self):
        daemon = self.serve("--allow-kernels")
        with reprise.Session(self.address, name="pair", create=True, kernels=True) as session:
            graph = session.load(ADD)
            older, newer = graph.instantiate(n=3), graph.instantiate(n=3, x=5, by=10)
            older.update(x=newer.buffer("x"))
            newer.replay()
            older.release(), newer.release()
        self.restart(daemon, "--allow-kernels", simulated=True)
        with reprise.Session(self.address, name="pair") as session:
            older, newer = session.executables()
            older.replay(), newer.replay()
            np.testing.assert_array_equal(older.snapshot("x")["x"], [26, 26, 26])

    def test_a_drained_replay_goes_on_from_its_checkpoint(self):
        daemon = self.serve("--grace", "0s")
        run = self.stepper(20, 3000)
        self.cli("run", *run, "--out", "energy=expected.npy")
        self.cli("submit", "long", *run)
        flags = [
            "--checkpoint",
            "state.npz",
            "--resume",
            "state.npz",
            "--snapshot",
            "u=seen.npy",
            "--snapshot-every",
            "1",
        ]
        client = self.launch("replay", "long", *flags)
        wait_until((self.folder / "seen.npy").exists)
        self.restart(daemon)
        self.assertIn("saved state.npz", self.finish(client, 3))
        self.cli("replay", "long", *flags[:4], "--out", "energy=energy.npy")
        self.assertEqual((self.folder / "energy.npy").read_bytes(), (self.folder / "expected.npy").read_bytes())

    def test_half_an_iterate_stays_marked(self):
        daemon = self.serve()
        (self.folder / "bad.py").write_text("def bad(x: F64[2], k=5):\n    x += 1\n    x[k] = 0")
        self.cli("submit", "bad", "bad.py")
        self.cli("replay", "bad", status=1)
        self.restart(daemon)
        self.assertIn("x.txt.partial", self.cli("get", "bad", "--out", "x=x.txt", status=3))

    def test_what_cannot_come_back_stays_saved(self):
        daemon = self.serve()
        with reprise.Session(self.address, name="large", create=True) as session:
            session.load(ADD).instantiate(x=np.arange(2.0**20)).release()
        daemon = self.restart(daemon, "--max-memory", "4MiB")
        self.assertIn('"large" stays saved', self.cli("replay", "large", status=1))
        (file,) = self.folder.glob("home/reprise/*/*")
        whole = file.read_bytes()
        daemon = self.restart(daemon)
        for damaged in [whole[:-1], whole[:5000] + b"?" + whole[5001:]]:
            file.write_bytes(damaged)
            self.assertIn("is damaged", self.cli("replay", "large", status=1))
        file.write_bytes(whole)
        self.cli("replay", "large", "--out", "x=x.npy")
        np.testing.assert_array_equal(np.load(self.folder / "x.npy"), np.arange(2.0**20) + 1)

    def test_what_is_not_saved_in_time_is_logged_by_name(self):
        daemon = self.serve("--grace", "0s", "--save-time", "0s", "--log-format", "json")
        (self.folder / "add.py").write_text("def add(x: F64[2**20]):\n    for _ in range(2**60):\n        x += 1")
        for name in ["stuck", "idle"]:
            self.cli("submit", name, "add.py")
        client = self.launch("replay", "stuck", "--snapshot", "x=x.npy", "--snapshot-every", "1")
        wait_until((self.folder / "x.npy").exists)
        client.send_signal(signal.SIGSTOP)
        wait_until(lambda: "T (stopped)" in Path(f"/proc/{client.pid}/status").read_text())
        self.restart(daemon)
        records = [json.loads(line) for line in self.log().splitlines() if line.startswith("{")]
        fates = {record["session"]: record["message"] for record in records if "saved" in record["message"]}
        self.assertEqual(fates, {"idle": "session saved", "stuck": "session not saved"})

    def test_none_is_kept_if_asked_and_a_lease_runs_on(self):
        daemon = self.serve("--state-dir", "")
        self.cli("submit", "first", *self.stepper(3, 1))
        daemon = self.restart(daemon)
        self.cli("submit", "second", *self.stepper(3, 1))
        self.assertEqual([each["name"] for each in self.cli("list", "--json")["sessions"]], ["second"])
        self.restart(daemon, "--lease", "200ms")
        wait_until(lambda: not reprise.list_sessions(self.address))
        self.assertEqual(list(self.folder.glob("home/reprise/*/*")), [])

    def test_one_of_format_1_comes_back(self):
        """It was saved for the clients of --insecure, after one replay of a graph that adds 1.5 to [1, 2, 3]."""
        with socket.create_server(("127.0.0.1", 0)) as holder:
            self.address = f"127.0.0.1:{holder.getsockname()[1]}"
        self.serve("--insecure")
        (folder,) = (self.folder / "home/reprise").iterdir()
        for file in STORED.glob("*.session"):
            shutil.copy(file, folder)
        self.cli("replay", "kept", "--out", "x=x.txt")
        self.assertEqual((self.folder / "x.txt").read_text().split(), ["4", "5", "6"])
