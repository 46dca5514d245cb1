"""The Fortran module, against a real daemon."""

import re

from support import SOURCE, Case, free_ports, prefix, share


class FortranTest(Case):
    def build(self, program: str) -> None:
        # Optimised, since a compiler that misses a write by the library keeps the old values.
        strict = ["-O2", "-std=f2008", "-Wall", "-Wextra", "-Werror", "-Wno-compare-reals"]
        sources = [share("fortran/reprise.F90"), SOURCE / "tests/package" / program]
        self.check(["gfortran", *strict, *sources, f"-L{prefix()}/lib", f"-Wl,-rpath,{prefix()}/lib", "-lreprise"])

    def test_sessions_over_tls(self) -> None:
        new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        leaf = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"]
        for name, more in [("ca", []), ("server", leaf), ("client", leaf)]:
            self.check([*new, *more, "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"])
        address = f"127.0.0.1:{free_ports(1)[0]}"
        tls = ["--tls-cert=server.crt", "--tls-key=server.key", "--tls-client-ca=ca.crt"]
        self.start(["reprised", "--backend=cpu", "--listen", address, *tls])
        self.build("session_checks.f90")
        self.wait_until(lambda: "listening" in self.log())
        self.assertEqual(self.check(["./a.out", address]), "all checks passed\n")

    def test_module(self) -> None:
        self.build("module_checks.f90")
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
