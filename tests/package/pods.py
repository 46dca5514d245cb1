"""Renders the chart, and runs a pod's command lines on this machine, on loopback."""

import shutil
from typing import Any

import yaml  # type: ignore[import-untyped]
from manual import Reader
from support import free_ports, prefix, share

EVERY_OPTION = [
    "--set=replicas=3,runtimeClassName=nvidia,allowKernels=true,graceSeconds=50,cache.persistent=true",
    "--set=cache.storageClassName=fast,networkPolicy.enabled=true,image.pullSecrets={registry}",
    "--set=resources.limits.memory=8Gi,extraArgs={--max-sessions=64},nodeSelector.pool=gpu",
]


def manifest(name: str) -> Any:
    return yaml.safe_load(share(f"deploy/kubernetes/{name}").read_text())


class PodCase(Reader):
    def render(self, *flags: str) -> dict[str, Any]:
        """The chart's objects, by kind."""
        text = self.check(["helm", "template", "reprise", share("deploy/helm/reprise"), "-n", "reprise", *flags])
        return {each["kind"]: each for each in yaml.safe_load_all(text) if each}

    def localise(self, pod: Any, container: Any, word: str) -> str:
        """Turns each of the container's volumes into a folder, and the GPU into the CPU."""
        for mount in container["volumeMounts"]:
            if mount["mountPath"] + "/" in word:
                # One that the pod does not list is a claim.
                volume = next((each for each in pod["volumes"] if each["name"] == mount["name"]), mount)
                folder = self.folder / volume.get("secret", {}).get("secretName", volume["name"])
                folder.mkdir(exist_ok=True)
                return word.replace(mount["mountPath"], str(folder))
        for remote, local in [("/opt/reprise", str(prefix())), ("0.0.0.0", "127.0.0.1"), ("=cuda", "=cpu")]:
            word = word.replace(remote, local)
        return word

    def command(self, pod: Any, container: Any) -> list[str]:
        words = container.get("command", ["reprised"]) + container.get("args", [])
        return [self.localise(pod, container, word) for word in words]

    def environment(self, pod: Any, container: Any) -> dict[str, str]:
        return {each["name"]: self.localise(pod, container, each["value"]) for each in container["env"]}

    def make_secrets(self) -> None:
        self.follow("docs/deployment.md")
        for secret, owner in [("reprise-tls", "server"), ("reprise-client-tls", "client")]:
            (self.folder / secret).mkdir()
            for source, key in [("ca.crt", "ca.crt"), (f"{owner}.crt", "tls.crt"), (f"{owner}.key", "tls.key")]:
                shutil.copy(self.folder / source, self.folder / secret / key)

    def chart_pod(self, *flags: str) -> tuple[Any, dict[str, int]]:
        """The chart's pod on ports that are free, and those ports by name."""
        ports = dict(zip(["grpc", "health", "metrics"], free_ports(3)))
        objects = self.render(*(f"--set=ports.{name}={port}" for name, port in ports.items()), *flags)
        return objects["StatefulSet"]["spec"]["template"]["spec"], ports
