"""The Helm chart and the example manifests, without a cluster."""

import http.client
import json

from pods import EVERY_OPTION, PodCase, manifest
from support import share


class ChartTest(PodCase):
    def test_lints(self) -> None:
        for flags in [[], EVERY_OPTION]:
            self.check(["helm", "lint", "--strict", share("deploy/helm/reprise"), *flags])

    def test_the_schema_refuses_mistakes(self) -> None:
        for mistake in ["replica=2", "replicas=-1", "tls.secretName=", "graceSeconds=20s", "ports.grpc=80"]:
            status, output = self.attempt(["helm", "template", share("deploy/helm/reprise"), "--set", mistake])
            self.assertNotEqual(status, 0, mistake)
            self.assertIn("schema", output)

    def test_defaults(self) -> None:
        objects = self.render()
        self.assertEqual(set(objects), {"StatefulSet", "Service"})
        template = objects["StatefulSet"]["spec"]["template"]
        (container,) = template["spec"]["containers"]
        self.assertEqual(objects["Service"]["spec"]["clusterIP"], "None")
        self.assertEqual(objects["Service"]["spec"]["selector"], template["metadata"]["labels"])
        self.assertEqual(container["resources"]["limits"], {"nvidia.com/gpu": 1})
        self.assertEqual(template["spec"]["tolerations"][0]["key"], "nvidia.com/gpu")
        self.assertIn("--backend=cuda", container["args"])
        (claim,) = objects["StatefulSet"]["spec"]["volumeClaimTemplates"]
        self.assertIn({"name": claim["metadata"]["name"], "mountPath": "/var/lib/reprise"}, container["volumeMounts"])
        self.assertNotIn("volumeClaimTemplates", self.render("--set=state.enabled=false")["StatefulSet"]["spec"])
        self.assertFalse({"--insecure", "--allow-kernels"} & set(container["args"]))

    def test_every_option(self) -> None:
        objects = self.render(*EVERY_OPTION, "--set=serviceMonitor.enabled=true,serviceMonitor.labels.release=x")
        pod = objects["StatefulSet"]["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        self.assertEqual(container["resources"]["limits"], {"nvidia.com/gpu": 1, "memory": "8Gi"})
        self.assertLessEqual({"--grace=50s", "--allow-kernels", "--max-sessions=64"}, set(container["args"]))
        self.assertEqual((pod["terminationGracePeriodSeconds"], pod["runtimeClassName"]), (120, "nvidia"))
        self.assertNotIn("cache", [volume["name"] for volume in pod["volumes"]])

        monitor, service = objects["ServiceMonitor"], objects["Service"]
        self.assertEqual(monitor["metadata"]["labels"]["release"], "x")
        self.assertLessEqual(monitor["spec"]["selector"]["matchLabels"].items(), service["metadata"]["labels"].items())
        self.assertIn(monitor["spec"]["endpoints"][0]["port"], [port["name"] for port in service["spec"]["ports"]])
        clients = objects["NetworkPolicy"]["spec"]["ingress"][0]["from"][0]["podSelector"]["matchLabels"]
        self.assertEqual(clients, manifest("sweep-job.yaml")["spec"]["template"]["metadata"]["labels"])

    def test_no_peers_admits_nobody(self) -> None:
        flags = ["--set=networkPolicy.enabled=true", "--set-json=networkPolicy.clients=[],networkPolicy.scrapers=[]"]
        self.assertFalse(self.render(*flags)["NetworkPolicy"]["spec"]["ingress"])

    def test_the_job_sweeps_on_the_charts_daemon_over_mutual_tls(self) -> None:
        self.make_secrets()
        pod, ports = self.chart_pod()
        daemon = self.start(self.command(pod, pod["containers"][0]))
        self.wait_for(["reprise", "status"], self.environment(pod, pod["containers"][0]))

        job = manifest("sweep-job.yaml")["spec"]["template"]["spec"]
        (container,) = job["containers"]
        env = self.environment(job, container)
        env["REPRISE_TLS_SERVER_NAME"] = env["REPRISE_SERVER"].split(":")[0]
        env["REPRISE_SERVER"] = f"127.0.0.1:{ports['grpc']}"
        points = [json.loads(line) for line in self.check(self.command(job, container), env).splitlines()]
        self.assertEqual([point["reason"] for point in points], ["CONVERGED"] * 4)
        del env["REPRISE_TLS_CERT"], env["REPRISE_TLS_KEY"]
        self.assertEqual(self.attempt(["reprise", "status"], env)[0], 1)

        scraper = http.client.HTTPConnection("127.0.0.1", ports["metrics"])
        self.addCleanup(scraper.close)
        scraper.request("GET", "/metrics")
        self.assertIn(b"reprise_", scraper.getresponse().read())
        daemon.terminate()
        self.assertEqual(daemon.wait(pod["terminationGracePeriodSeconds"]), 0)

    def test_the_next_pod_has_the_named_sessions(self) -> None:
        self.make_secrets()
        pod, _ = self.chart_pod()
        env = self.environment(pod, pod["containers"][0])
        for command in [["submit", "kept", str(share("examples/heat.txtpb")), "--set=n=8"], ["replay", "kept"]]:
            daemon = self.start(self.command(pod, pod["containers"][0]))
            self.wait_for(["reprise", "status"], env)
            self.check(["reprise", *command], env)
            daemon.terminate()
            self.assertEqual(daemon.wait(pod["terminationGracePeriodSeconds"]), 0)

    def test_without_tls(self) -> None:
        pod, ports = self.chart_pod("--set=tls.enabled=false,allowKernels=true,extraArgs={--max-sessions=64}")
        self.start(self.command(pod, pod["containers"][0]))
        self.wait_for(["reprise", "status", f"--server=127.0.0.1:{ports['grpc']}"])

    def test_extra_arguments_override_the_charts(self) -> None:
        pod, ports = self.chart_pod("--set=tls.enabled=false,extraArgs={--log-format=text,--grace=1s}")
        self.start(self.command(pod, pod["containers"][0]))
        self.wait_for(["reprise", "status", f"--server=127.0.0.1:{ports['grpc']}"])
        self.wait_until(lambda: " info listening " in self.log())

    def test_the_cache_cannot_overfill_its_volume(self) -> None:
        for size, kibibytes in [("512Mi", 256 << 10), ("1Gi", 512 << 10), ("2Ti", 1 << 30)]:
            pod, _ = self.chart_pod(f"--set=cache.size={size}")
            self.assertIn(f"--cache-size={kibibytes}Ki", pod["containers"][0]["args"])

    def test_clients_see_no_gpu(self) -> None:
        for pod in [manifest("sidecar.yaml")["spec"], manifest("sweep-job.yaml")["spec"]["template"]["spec"]]:
            self.assertEqual(self.environment(pod, pod["containers"][0])["NVIDIA_VISIBLE_DEVICES"], "void")
        self.assertIn("NVIDIA_VISIBLE_DEVICES=void", share("deploy/Dockerfile").read_text())

    def test_the_sidecar_serves_its_pod(self) -> None:
        pod = manifest("sidecar.yaml")["spec"]
        (sidecar,), (program,) = pod["initContainers"], pod["containers"]
        self.start(self.command(pod, sidecar))
        self.wait_for([self.localise(pod, sidecar, word) for word in sidecar["startupProbe"]["exec"]["command"]])
        output = self.check(self.command(pod, program), self.environment(pod, program))
        self.assertEqual(json.loads(output)["reason"], "CONVERGED")
