"""A run that is killed again and again ends with the bits of one that is not."""

import random
import signal
import time
import zlib

import numpy as np
from runs import RunCase, header_of, wait_until

OUTPUTS = ["--out", "u=u.npy", "--out", "energy=energy.npy", "--history", "history.csv", "--json"]
SAVED = ["--checkpoint", "state.npz", "--resume", "state.npz"]


class KillsTest(RunCase):
    def outcome(self, result):
        loops = [{**loop, "mode": None} for loop in result["loops"]]
        return (
            result["reason"],
            loops,
            {name: zlib.crc32((self.folder / name).read_bytes()) for name in ["u.npy", "energy.npy", "history.csv"]},
        )

    def survives(self, kills, side, steps, *flags, simulated=False):
        # With a checkpoint at every check, most kills fall while one is being written.
        daemon = self.serve("--slice", "0s", simulated=simulated)
        run = [*self.stepper(side, steps), *flags, *OUTPUTS]
        expected, chance, file = self.outcome(self.cli("run", *run)), random.Random(1), self.folder / "state.npz"
        places = set()
        for _ in range(kills):
            before = file.exists() and file.stat().st_mtime_ns
            client = self.launch("run", *run, *SAVED, "--checkpoint-every", "1ns")
            wait_until(lambda: client.poll() is not None or (file.exists() and file.stat().st_mtime_ns != before))  # noqa: B023
            time.sleep(chance.uniform(0, 0.004))
            if chance.random() < 0.5:
                client.kill()
                self.finish(client, -signal.SIGKILL)
            else:
                daemon.kill()
                daemon.wait()
                self.finish(client, 1)
                daemon = self.serve("--slice", "0s", simulated=simulated)
            places.add(str(header_of(file)["loops"]))
        self.assertEqual(len(places), kills)
        self.assertEqual(self.outcome(self.cli("run", *run, *SAVED)), expected)
        self.assertEqual(list(self.folder.glob(".reprise-*")), [])
        daemon.kill()
        daemon.wait()
        file.unlink()

    def test_on_the_cpu(self):
        self.survives(50, 24, 150)

    def test_in_each_mode_on_the_simulator(self):
        for mode in ["while", "resident", "host"]:
            with self.subTest(mode):
                self.survives(4, 9, 12, "--loop-mode", mode, simulated=True)

    def test_sigterm_and_a_drain_stop_between_two_steps(self):
        daemon = self.serve("--grace", "0s")
        run = [
            *self.stepper(24, 10**6),
            "--out",
            "u=u.npy",
            "--json",
            "--snapshot",
            "u=seen.npy",
            "--snapshot-every",
            "3",
        ]
        for drained in [False, True]:
            client = self.launch("run", *run, *SAVED)
            wait_until((self.folder / "seen.npy").exists)
            (daemon if drained else client).terminate()
            result = self.finish(client, 3)
            (self.folder / "seen.npy").unlink()
            self.assertEqual((result["reason"], result["checkpointed"]), ("CANCELLED", True))
            self.assertNotIn("interrupted", result)
            with np.load(self.folder / "state.npz") as saved:
                self.assertEqual(saved["stepper.iteration"], result["iterations"])
                np.testing.assert_allclose(saved["u"] @ saved["u"], saved["energy"][result["iterations"] - 1])
        self.assertEqual(daemon.wait(30), 0)
