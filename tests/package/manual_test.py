"""The manual's commands, programs, descriptions and links."""

import re

from manual import PAGES, Reader, blocks
from support import SOURCE, share

MATRIX = "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n"

# What the C++ snippet of client.md takes for granted.
AROUND_THE_SNIPPET = """
#include <cstdio>
#include <reprise/reprise.hpp>
#include <stdexcept>
#include <vector>
void Log(const reprise::Sample&) {}
int main() {
  const int n = 2, steps = 2;
  const double tolerance = 1e-10;
  std::vector<int> row_offsets = {0, 2, 4}, columns = {0, 1, 0, 1};
  std::vector<double> values = {2, -1, -1, 2}, rhs = {0, 3}, solution(n);
  SNIPPET
  std::printf("%.6f %.6f", solution[0], solution[1]);
}
"""


def commands(page: str) -> list[str]:
    """The lines of a page's shell blocks."""
    text = "".join(block.text for block in blocks(page) if block.language in ("", "sh", "console"))
    return [
        line.removeprefix("$ ").removeprefix("bazel-bin/client/cli/") for line in text.replace("\\\n", "").split("\n")
    ]


class ManualTest(Reader):
    def test_tutorial(self) -> None:
        self.follow("docs/tutorial.md")

    def test_programs(self) -> None:
        self.follow("docs/programs.md")

    def test_solvers(self) -> None:
        self.follow("docs/solvers.md")

    def test_numerics(self) -> None:
        self.follow("docs/numerics.md")

    def test_long_runs(self) -> None:
        self.follow("docs/long_runs.md")

    def test_install(self) -> None:
        self.follow("docs/install.md")

    def test_fortran(self) -> None:
        self.follow("docs/fortran.md")

    def test_files(self) -> None:
        self.follow("docs/files.md")

    def test_commands_that_need_no_other_machine(self) -> None:
        (self.folder / "examples").symlink_to(share("examples"))
        self.write("matrix.mtx", MATRIX)
        for page in ["README.md", "docs/cli.md", "docs/operations.md"]:
            local = [
                line for line in commands(page) if re.match(r"reprise |reprised &$", line) and "--server" not in line
            ]
            self.assertTrue(local, page)
            for line in local:
                self.enter(line)

    def test_every_flag_and_verb_exists(self) -> None:
        verbs = self.attempt([SOURCE / "dev"])[1]
        for page in PAGES:
            for verb in re.findall(r"\./dev ([a-z-]+)", (SOURCE / page).read_text()):
                self.assertIn(f"./dev {verb} ", verbs, page)
            for line in commands(page):
                if program := re.match(r"(reprised|reprise [a-z]+) ", line):
                    usage = self.check([*program[1].split(), "--help"])
                    for flag in re.findall(r" (--[a-z-]+)", line):
                        self.assertIn(flag, usage, f"{page}: {line}")

    def test_whole_descriptions_are_valid(self) -> None:
        found = [block for page in PAGES for block in blocks(page) if block.language == "textproto"]
        whole = [block.text for block in found if block.text.startswith("name:")]
        self.assertTrue(whole)
        for text in whole:
            self.assertNotIn("warning", self.check(["reprise", "check", self.write("shown.txtpb", text)]))

    def test_client_snippets(self) -> None:
        (self.folder / "examples").symlink_to(share("examples"))
        (self.folder / "cg.txtpb").symlink_to(share("examples/cg.txtpb"))
        first = {block.language: block.text for block in reversed(blocks("docs/client.md"))}
        self.write("main.c", first["c"])
        self.write("main.cc", AROUND_THE_SNIPPET.replace("SNIPPET", first["cpp"]))
        self.enter('export PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig"')
        self.enter("cc -std=c99 main.c $(pkg-config --cflags --libs reprise) && ./a.out", "CONVERGED...")
        self.enter("c++ -std=c++20 main.cc $(pkg-config --cflags --libs reprise) && ./a.out", "1.000000 2.000000")

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", (SOURCE / page).read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page, link=f"{path}#{anchor}"):
                    target = (SOURCE / page).parent / path if path else SOURCE / page
                    self.assertTrue(target.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                        self.assertIn(
                            anchor, [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
                        )
