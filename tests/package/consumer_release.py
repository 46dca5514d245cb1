"""Other ways to get Reprise into a program. The first three build the commit that is checked out."""

import os
import shutil
import sys
from pathlib import Path

from manual import blocks
from support import SOURCE, Case, share, tool

BUILD_SECONDS = 2 * 3600

OWN_GRPC = """
cmake_minimum_required(VERSION 3.16)
project(OwnGrpc CXX)
find_package(Reprise REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OWN REQUIRED grpc++ protobuf)
add_library(code OBJECT own_grpc.cpp proto/graph.pb.cc)
target_include_directories(code PRIVATE .)
target_link_libraries(code PRIVATE Reprise::Reprise)
add_executable(ours_first $<TARGET_OBJECTS:code>)
target_link_libraries(ours_first Reprise::Reprise ${OWN_LDFLAGS})
add_executable(ours_last $<TARGET_OBJECTS:code>)
target_link_libraries(ours_last ${OWN_LDFLAGS} Reprise::Reprise)
"""


class ConsumerTest(Case):
    def build(self, command: list[str], folder: Path) -> None:
        """With the caller's home, where the tools and Bazel's caches are."""
        self.check(command, dict(os.environ), cwd=folder, timeout=BUILD_SECONDS)

    def bazel_options(self) -> str:
        """Leaves no server, and reuses this checkout's toolchain so that a disk cache in ~/.bazelrc applies."""
        output_base = (SOURCE / "bazel-out").resolve().parents[2]
        return f"\nstartup --batch\ncommon --override_repository=conda={output_base}/external/conda\n"

    def test_a_fresh_clone_installs(self) -> None:
        self.check(["git", "clone", f"file://{SOURCE}", "clone"])
        clone = self.folder / "clone"
        with (clone / ".bazelrc").open("a") as options:
            options.write(self.bazel_options())
        self.addCleanup(self.build, ["./dev", "bazel", "clean", "--expunge"], clone)
        self.build(["./dev", "install", "../local"], clone)
        stale = self.write("local/lib/reprise/from_an_older_release.so", "")
        neighbour = self.write("local/bin/neighbour", "")
        self.build(["./dev", "install", "../local"], clone)
        self.assertEqual((stale.exists(), neighbour.exists()), (False, True))

        self.env["PATH"] = "/usr/bin:/bin"
        self.assertIn("CONVERGED", self.check(["local/bin/reprise", "run", "local/share/reprise/examples/heat.txtpb"]))

    def test_pip_installs_from_git(self) -> None:
        self.check([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv"])
        self.build(["venv/bin/python", "-m", "pip", "install", "--no-index", f"git+file://{SOURCE}"], self.folder)
        self.env["PATH"] = "/usr/bin:/bin"
        self.write("main.py", "import reprise\nprint(reprise.jit(lambda x: x + 1)(2))")
        self.assertEqual(self.check(["venv/bin/python", "main.py"]), "3\n")

    def test_another_bazel_workspace_links_the_client(self) -> None:
        commit = self.check(["git", "rev-parse", "HEAD"], cwd=SOURCE).strip()
        for block in blocks("docs/install.md"):
            if block.file:
                text = block.text.replace("URL", f"file://{SOURCE}").replace("COMMIT", commit)
                self.write(block.file, text + (self.bazel_options() if block.file == ".bazelrc" else ""))
        shutil.copy(share("examples/implicit_heat.cc"), self.folder / "app.cc")
        self.addCleanup(self.build, [tool("bazel"), "clean", "--expunge"], self.folder)
        self.build([tool("bazel"), "build", "//:app"], self.folder)
        self.assertIn("instantiations: 1", self.check(["bazel-bin/app", "16", "3"]))

    def test_a_program_with_a_grpc_and_protobuf_of_its_own(self) -> None:
        self.check(["protoc", f"--proto_path={share('')}", "--cpp_out=.", "proto/graph.proto"])
        shutil.copy(SOURCE / "tests/package/own_grpc.cpp", self.folder)
        self.write("CMakeLists.txt", OWN_GRPC)
        self.check(["cmake", "-B", "build", "-DPKG_CONFIG_EXECUTABLE=/usr/bin/pkg-config"])
        self.check(["cmake", "--build", "build"])
        for program in ["build/ours_first", "build/ours_last"]:
            self.assertRegex(self.check(["ldd", program]), r"\slibstdc\+\+.so.6 => (/usr)?/lib")
            self.assertEqual(self.check([program]), "42\n")
