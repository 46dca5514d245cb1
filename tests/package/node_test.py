"""The systemd unit and the Slurm wrapper, with the part of systemd and of Slurm played here."""

import configparser
import json
import os
import shlex
import shutil
import signal
import socket
import stat
import subprocess
import uuid
from pathlib import Path

from support import TIMEOUT_SECONDS, Case, Command, prefix, share


class SystemdTest(Case):
    def test_the_units_command(self) -> None:
        text = (prefix() / "lib/systemd/system/reprised@.service").read_text()
        unit = configparser.ConfigParser(interpolation=None)
        unit.read_string(
            text.replace("%i", "0")
            .replace("%t", str(self.folder))
            .replace("%C", str(self.folder))
            .replace("%S", str(self.folder))
        )
        service = unit["Service"]
        (self.folder / service["RuntimeDirectory"]).mkdir()
        command = service["ExecStart"].replace("$REPRISED_FLAGS", "--backend cpu")

        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.bind(str(self.folder / "notify"))
            manager.settimeout(60)
            daemon = self.start(shlex.split(command), {"NOTIFY_SOCKET": manager.getsockname()})
            self.assertIn(b"READY=1", manager.recv(4096))
            path = self.folder / "reprise-0/reprise.sock"
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o660)
            self.check(["reprise", "status", f"--server=unix:{path}"])
            daemon.terminate()
            self.assertIn(b"STOPPING=1", manager.recv(4096))
        self.assertEqual(daemon.wait(int(service["TimeoutStopSec"])), 0)


def process_at(address: str) -> int:
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address.removeprefix("unix:"))
        return int.from_bytes(client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)[:4], "little")


def gpu_of(pid: int) -> str:
    variables = dict(each.split("=", 1) for each in Path(f"/proc/{pid}/environ").read_text().split("\0")[:-1])
    return variables["CUDA_VISIBLE_DEVICES"]


class SlurmTest(Case):
    def setUp(self) -> None:
        super().setUp()
        job = uuid.uuid4().hex[:12]
        self.env |= {"SLURM_JOB_ID": job, "CUDA_VISIBLE_DEVICES": "5,GPU-7", "REPRISED_FLAGS": "--backend cpu"}
        self.addCleanup(shutil.rmtree, f"/tmp/reprise-{os.getuid()}-job{job}", ignore_errors=True)
        # As for a task that is confined to the GPUs from number $FIRST_GPU on.
        self.write("bin/nvidia-smi", '#!/bin/sh\necho "GPU-$((${1#--id=} + ${FIRST_GPU:-0}))"\n').chmod(0o755)
        self.env["PATH"] = f"{self.folder}/bin:{self.env['PATH']}"

    def daemon_of_a_rank(self, env: dict[str, str], *wrapper: str) -> int:
        """Starts a rank that lasts as long as the test."""
        command = [*wrapper, "reprise-slurm", "bash", "-c", 'echo "$REPRISE_SERVER"; read -r']
        rank = self.start(command, env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert rank.stdout
        return process_at(rank.stdout.readline().strip())

    def test_each_step_and_each_gpu_has_a_daemon_whatever_its_number(self) -> None:
        ranks = [("0", "0"), ("0", "0"), ("0", "3"), ("1", "3")]
        daemons = [
            self.daemon_of_a_rank({"CUDA_VISIBLE_DEVICES": "0", "SLURM_STEP_ID": step, "FIRST_GPU": first})
            for step, first in ranks
        ]
        self.assertEqual([daemons.index(each) for each in daemons], [0, 0, 2, 3])
        self.assertEqual([gpu_of(each) for each in daemons], ["GPU-0", "GPU-0", "GPU-3", "GPU-3"])

    def test_the_daemon_gets_the_processors_of_the_whole_step(self) -> None:
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("there is one processor")
        first, second = sorted(os.sched_getaffinity(0))[:2]
        bindings = [
            ("cores,mask_cpu:", f"0x{1 << first:032X},0x{1 << second:032X}*2", {first, second}),
            ("map_cpu:", f"{first},{second}", {first, second}),
            ("mask_cpu:", f"0x{1 << first:X}", {first}),
            ("none", "", {first}),
        ]
        for step, (kind, entries, expected) in enumerate(bindings):
            env = {"SLURM_STEP_ID": str(step), "SLURM_CPU_BIND_TYPE": kind, "SLURM_CPU_BIND_LIST": entries}
            daemon = self.daemon_of_a_rank(env, "taskset", "--cpu-list", str(first))
            self.assertEqual(os.sched_getaffinity(daemon), expected, entries)

    def test_ranks_share_a_daemon_for_each_gpu_until_the_last_is_done(self) -> None:
        program = 'echo "$REPRISE_SERVER"; read -r; reprise run "$0" --set n=8 --json'
        command = ["reprise-slurm", "bash", "-c", program, str(share("examples/heat.txtpb"))]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        ranks, addresses = [], []
        for number in range(5):  # In turn, so that the ranks that start the daemons are the first to end.
            ranks.append(rank := self.start(command, {"SLURM_LOCALID": str(number)}, **pipes))
            assert rank.stdout
            addresses.append(rank.stdout.readline().strip())
        gpus = [gpu_of(process_at(address)) for address in addresses]
        self.assertEqual(gpus, ["GPU-5", "GPU-7", "GPU-5", "GPU-7", "GPU-5"], self.log())

        for rank in ranks:
            output, _ = rank.communicate("\n", TIMEOUT_SECONDS)
            self.assertEqual(json.loads(output)["reason"], "CONVERGED")
        self.wait_until(lambda: all(self.attempt(["reprise", "status", "--server", each])[0] for each in addresses))

    def test_ranks_that_come_and_go_always_find_a_daemon(self) -> None:
        program = "for _ in 1 2 3 4 5; do reprise-slurm reprise status || exit; done"
        for rank in [self.start(["bash", "-c", program]) for _ in range(3)]:
            self.assertEqual(rank.wait(TIMEOUT_SECONDS), 0, self.log())

    def test_the_job_script_passes_the_programs_status_on(self) -> None:
        self.write("bin/srun", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
        self.assertEqual(self.attempt(["bash", share("deploy/slurm/job.sbatch"), "sh", "-c", "exit 7"])[0], 7)

    def test_a_job_requeues_itself_and_resumes(self) -> None:
        self.write("bin/scontrol", '#!/bin/sh\necho "$@" >requeued\n').chmod(0o755)
        self.write("count.py", "def count(u: F64[64], steps=0):\n    for _ in range(steps):\n        u += 1\n")
        flags = ["count.py", "--sweep=steps=1,50000000", "--out=u=u{value}.txt", "--json"]
        command: Command = ["bash", share("deploy/slurm/requeue.sbatch"), "state{value}.npz", *flags]
        job = self.start(command)
        self.wait_until((self.folder / "u1.txt").exists)
        job.send_signal(signal.SIGUSR1)
        self.assertNotEqual(job.wait(TIMEOUT_SECONDS), 0, self.log())
        self.assertEqual((self.folder / "requeued").read_text(), f"requeue {self.env['SLURM_JOB_ID']}\n")

        first, second = map(json.loads, self.check(command).splitlines())
        self.assertEqual((first["iterations"], first["seconds"], second["iterations"]), (1, 0, 50_000_000))
        self.assertEqual({float(word) for word in (self.folder / "u50000000.txt").read_text().split()}, {5e7})

    def test_a_daemon_that_cannot_start_fails_the_rank(self) -> None:
        status, output = self.attempt(["reprise-slurm", "touch", "ran"], {"REPRISED_FLAGS": "--no-such-flag"})
        self.assertEqual(status, 1)
        self.assertRegex(output, "(?s)--no-such-flag.*did not start")
        self.assertFalse((self.folder / "ran").exists())
