"""The Fortran module, against a real daemon."""

import re

from support import SOURCE, Case, prefix, share


class FortranTest(Case):
    def test_module(self) -> None:
        # Optimised, since a compiler that misses a write by the library keeps the old values.
        strict = ["-O2", "-std=f2008", "-Wall", "-Wextra", "-Werror", "-Wno-compare-reals"]
        sources = [share("fortran/reprise.F90"), SOURCE / "tests/package/module_checks.f90"]
        self.check(["gfortran", *strict, *sources, f"-L{prefix()}/lib", f"-Wl,-rpath,{prefix()}/lib", "-lreprise"])
        self.assertEqual(self.check(["./a.out"], {"REPRISE_WARNINGS": "0"}), "all checks passed\n")

    def test_cmake_builds_it_with_make_too(self) -> None:
        self.check(["cmake", "-G", "Unix Makefiles", "-S", share("examples"), "-B", "build"])
        self.check(["cmake", "--build", "build", "--target", "poisson_fortran"])
        self.assertIn("load 3: peak 0.375000", self.check(["build/poisson_fortran", share("examples/cg.txtpb")]))

    def test_constants_are_the_c_headers(self) -> None:
        header = (prefix() / "include/reprise/types.h").read_text()
        numbers = {
            name: int(given or position)
            for body in re.findall(r"enum \{(.*?)\}", header, re.DOTALL)
            for position, (name, given) in enumerate(re.findall(r"(REPRISE_\w+)(?: = (\d+))?", body))
        }
        enums = re.findall(r"enum, bind\(c\)(.*?)end enum", share("fortran/reprise/c_types.inc").read_text(), re.DOTALL)
        self.assertTrue(enums)
        for body in enums:
            for position, name in enumerate(re.findall(r"REPRISE_\w+", body)):
                self.assertEqual(numbers[name], position, name)
