// What the suite runs against, from the REPRISE_TEST_* environment variables.
//
// Paths are absolute. Asking for one whose variable is not set throws, which fails the test.
#pragma once

#include <reprise/reprise.hpp>
#include <string>

#include "os/scoped_variable.h"

namespace reprise::test {

using os::ScopedVariable;

// REPRISE_TEST_BACKEND: "cpu" (the default), "sim" or "cuda".
std::string BackendUnderTest();

// What daemons are started with, and report: "cuda" on the simulator too.
std::string DaemonBackend();

// REPRISE_TEST_LOOP_MODE: "auto" (the default), "while", "resident" or "host".
LoopMode LoopModeUnderTest();

// REPRISE_TEST_DAEMON.
std::string DaemonPath();

// REPRISE_TEST_CLI.
std::string CliPath();

// REPRISE_TEST_IMPLICIT_HEAT.
std::string ImplicitHeatPath();

// A file, such as "cg.txtpb", in the folder REPRISE_TEST_EXAMPLES.
std::string ExamplePath(const std::string& file);

// TEST_TMPDIR, else the system's folder for temporary files.
std::string TemporaryFolder();

// Where daemons keep compiled code: under REPRISE_TEST_CACHE, else under TemporaryFolder().
std::string CacheFolder();

}  // namespace reprise::test
