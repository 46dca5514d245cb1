"""What the tarball holds, and that it stands alone."""

import os
import re
import shutil
import textwrap
from typing import Any

from support import NOBODY, Case, prefix, share, tool


class TarballTest(Case):
    def test_solves_from_another_folder_for_a_user_who_is_not_root(self) -> None:
        moved = self.folder / "a place"
        shutil.copytree(prefix(), moved, copy_function=os.link)
        self.write("A.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n")
        user: dict[str, Any] = {}
        if os.geteuid() == 0:
            os.chown(self.folder, NOBODY, NOBODY)
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), "CUDA_VISIBLE_DEVICES": ""}
        graph = moved / "share/reprise/examples/cg.txtpb"
        self.check([moved / "bin/reprise", "run", graph, "--in=A=A.mtx", "--set=b=1", "--out=x=x.txt"], **user)
        answer = self.folder / "x.txt"
        self.assertEqual([round(float(value), 9) for value in answer.read_text().split()], [0.5, 0.25])
        self.assertNotEqual(answer.stat().st_uid, 0)

    def test_large_arrays_reach_each_bundled_library(self) -> None:
        program = """
            import numpy as np
            def f(n=100):
                a = np.eye(n) + np.sin(np.arange(n * n)).reshape(n, n) / (2 * n)
                b = np.fft.ifft2(np.fft.fft2(np.log(np.exp(a)))).real
                error = abs(np.linalg.solve(a, b) - np.eye(n)).max()
                return error
        """
        self.write("f.py", textwrap.dedent(program))
        self.check([prefix() / "bin/reprise", "run", "f.py", "--backend=cpu", "--out=error=error.txt"])
        self.assertLess(float((self.folder / "error.txt").read_text()), 1e-12)

    def test_loads_only_the_c_library_and_the_unwinder_from_outside(self) -> None:
        listing = self.check(["ldd", "bin/reprise", "bin/reprised", "lib/libreprise.so"], cwd=prefix())
        self.assertNotIn("not found", listing)
        outside = {name for name, path in re.findall(r"(\S+) => (\S+)", listing) if not path.startswith(str(prefix()))}
        self.assertLessEqual(
            {name.split(".")[0] for name in outside}, {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s"}
        )

    def test_no_symbol_can_clash_with_an_applications(self) -> None:
        libraries = [prefix() / "lib/libreprise.so", *prefix().glob("lib/reprise/*")]
        listing = self.check([tool("x86_64-conda-linux-gnu-nm"), "--dynamic", "--defined-only", *libraries])
        symbols = set(re.findall(r"^\w{16} [^A] ([^@\n]+)", listing, re.MULTILINE))
        self.assertIn("reprise_session_open", symbols)
        foreign = {symbol for symbol in symbols if not symbol.startswith("reprise_") and "Sleef_" not in symbol}
        self.assertNotIn("sleef", self.check(["ldd", libraries[0]]))
        self.assertLessEqual(foreign, {"_init", "_fini", "_end", "_edata", "__bss_start"})

    def test_everything_gives_one_version(self) -> None:
        version = prefix().name.removeprefix("reprise-")
        self.env["PKG_CONFIG_PATH"] = str(prefix() / "lib/pkgconfig")
        for command in ["reprise --version", "reprised --version", "pkg-config --modversion reprise"]:
            self.assertEqual(self.check(command.split()).split()[-1], version, command)
        self.assertIn(f"appVersion: {version}\n", share("deploy/helm/reprise/Chart.yaml").read_text())
        for manifest in share("deploy/kubernetes").iterdir():
            self.assertEqual(set(re.findall(r"image: (\S+)", manifest.read_text())), {f"reprise:{version}"})

    def test_cmake_refuses_what_it_cannot_give(self) -> None:
        for wanted, cause in [("99", "compatible"), ("COMPONENTS Fortran", "language enabled")]:
            lists = f"cmake_minimum_required(VERSION 3.16)\nproject(P NONE)\nfind_package(Reprise {wanted} REQUIRED)\n"
            self.write("CMakeLists.txt", lists)
            status, output = self.attempt(["cmake", "--fresh", "."])
            self.assertNotEqual(status, 0)
            self.assertIn(cause, " ".join(output.split()))

    def test_cmake_honours_both_ends_of_a_range(self) -> None:
        version = self.check(["pkg-config", "--modversion", prefix() / "lib/pkgconfig/reprise.pc"]).strip()
        ranges = {f"0...{version}": True, f"{version}...<99": True, f"0...<{version}": False, "0...0.0.9": False}
        for wanted, found in ranges.items():
            lists = f"cmake_minimum_required(VERSION 3.19)\nproject(P NONE)\nfind_package(Reprise {wanted} REQUIRED)\n"
            self.write("CMakeLists.txt", lists)
            status, output = self.attempt(["cmake", "--fresh", "."])
            self.assertEqual(status == 0, found, f"{wanted}\n{output}")

    def test_has_the_notices_of_what_it_bundles(self) -> None:
        for package, words in {
            "libgrpc": "Apache License",
            "libprotobuf": "Redistribution",
            "openssl": "Apache License",
            "libstdcxx": "GNU GENERAL PUBLIC LICENSE",
            "cli11": "Redistribution",
            "libarchive": "Redistribution",
            "bzip2": "Julian R Seward",
            "liblzma-static": "0BSD",
            "zstd-static": "Zstandard",
            "cuda-cudart-static_linux-64": "NVIDIA",
            "cuda-nvtx-dev": "Apache-2.0 WITH LLVM-exception",
        }.items():
            self.assertIn(words, "".join(path.read_text() for path in share(f"licenses/{package}").iterdir()))

    def test_the_protos_imports_are_there(self) -> None:
        self.assertTrue(share("proto/service.proto").exists())
        for proto in share("proto").rglob("*.proto"):
            for path in re.findall(r'import "(proto/.*)"', proto.read_text()):
                self.assertTrue(share(path).exists(), path)
