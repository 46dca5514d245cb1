"""The Python client on daemons of the test's own, also from a Dask cluster."""

import contextlib
import os
import subprocess
import sys
from unittest import mock

import distributed
import numpy as np
import reprise
from oracle import FOLDER, Case, define, poisson, session

COUNT = 'params { name: "by" f64: 1 } buffers { name: "x" shape: "n" } nodes { loop { max_iterations: "steps" nodes { compute: "x += by" } } } params { name: "steps" i64: 3 }'


@contextlib.contextmanager
def daemon(name):
    address = f"unix:{FOLDER}/{name}"
    command = [os.environ["REPRISE_DAEMON"], "--private", "--backend", "cpu", "--listen", address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert "ready\n" in process.stdout
        yield address


class SessionTest(Case):
    def test_buffers(self):
        a, b = session().upload(np.arange(6, dtype=np.int16).reshape(2, 3).T), session().zeros((3, 2), np.int16)
        b.copy_from(a)
        b.write_rows(0, np.array([[7, 8]], np.int16))
        b.copy_rows_from(2, a, 0, 1)
        self.assertEqual((np.asarray(b).tolist(), b.read_rows(1, 1).tolist()), ([[7, 8], [1, 4], [0, 3]], [[1, 4]]))
        with self.assertRaisesRegex(reprise.Error, r"shape \(2, 3\)"):
            b.write(np.zeros((2, 3), np.int16))
        A = poisson(2)
        matrix = session().upload(A)
        np.testing.assert_equal([*matrix.read_pattern(), matrix.read()], [A.indptr, A.indices, A.data])

    def test_a_description_is_updated_and_replayed(self):
        graph = session().load(COUNT)
        self.assertEqual((graph.signature.params, graph.signature.buffers["x"].shape), ({"by": 1.0, "steps": 3}, ["n"]))
        self.assertIn("x += by", graph.explain(n=2).text)
        executable = graph.instantiate(x=np.ones(2))
        self.assertEqual(executable.update_and_wait(by=2).path, "IN_PLACE")
        result = executable.replay(read={executable.buffer("x"): (x := np.empty(2))})
        self.assertEqual((result.reason, result.iterations, list(x)), ("COMPLETED", 3, [7, 7]))
        executable.update(steps=2**60)
        replay = executable.start()
        self.assertFalse(replay.wait_for(0))
        replay.cancel()
        self.assertEqual(replay.wait().reason, "CANCELLED")
        with self.assertRaisesRegex(reprise.Error, "<string>:1") as caught:
            session().load("nodes { compute: 'x = y' }")
        self.assertEqual(caught.exception.code, "INVALID_ARGUMENT")

    def test_a_named_session_outlives_its_client(self):
        with daemon("named") as address:
            with reprise.Session(address, name="kept", create=True) as first:
                first.load(COUNT).instantiate(n=2).release()
                buffer = first.zeros(1)
            with self.assertRaises(reprise.Error):
                buffer.read()
            self.assertEqual([each.name for each in reprise.list_sessions(address)], ["kept"])
            with reprise.Session(address, name="kept") as second:
                self.assertEqual(second.executables()[0].replay().iterations, 3)
            self.assertFalse(reprise.cancel_replay("kept", address))
            reprise.destroy_session("kept", address)
            self.assertEqual(reprise.list_sessions(address), [])

    def test_large_arrays_go_through_shared_memory(self):
        before = reprise.status(session().address)
        self.agree("def f(x):\n    x += 1", np.zeros(1 << 18))
        after = reprise.status(session().address)
        self.assertEqual(
            (after.shared_bytes - before.shared_bytes, after.streamed_bytes), (4 << 20, before.streamed_bytes)
        )

    def test_a_fork_gets_an_error_and_leaves_the_parent_alone(self):
        script = """if True:
            import os, reprise
            session = reprise.Session(backend="cpu")
            x = session.zeros(1)
            if os.fork() == 0:
                try: reprise.Session()
                except reprise.Error as error: print(error, flush=True)
                del x
                os._exit(0)
            os.wait()
            print(x.read())
        """
        self.assertRegex(
            subprocess.check_output([sys.executable, "-Wignore", "-c", script], text=True), r'"spawn"\)\n\[0\.\]'
        )

    def test_workers_of_a_dask_cluster_share_daemons(self):
        function = reprise.jit(
            define(
                "def root(a):\n    x = 1.0\n    while abs(x * x - a) > 1e-12:\n        x = (x + a / x) / 2\n    return x"
            )
        )
        with daemon("one") as one, daemon("two") as two, mock.patch.dict(os.environ, REPRISE_SERVER=f"{one},{two}"):
            options = {
                "n_workers": 3,
                "threads_per_worker": 2,
                "host": "127.0.0.1",
                "dashboard_address": None,
                "local_directory": FOLDER,
            }
            with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
                np.testing.assert_allclose(
                    client.gather(client.map(function, np.arange(1.0, 25))), np.sqrt(np.arange(1, 25))
                )
                client.run(function, 2.0)
                self.assertEqual(sum(reprise.status(address).sessions for address in (one, two)), 3)
