#include "bench/benchmark_main.h"

#include <cstdio>
#include <exception>
#include <string>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_format.h"

ABSL_FLAG(std::string, backend, "auto", "auto, cuda or cpu");
ABSL_FLAG(std::string, description, "examples/cg.txtpb", "where cg.txtpb is");

namespace reprise::bench {

int BenchmarkMain(int argc, char** argv, const char* usage,
                  const std::function<void(const Session&, const Graph& cg)>& run) {
  absl::SetProgramUsageMessage(usage);
  if (absl::ParseCommandLine(argc, argv).size() > 1) {
    absl::FPrintF(stderr, "%s takes only flags; see --helpfull\n", argv[0]);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  try {
    const Session session = Session::Open({.backend = absl::GetFlag(FLAGS_backend)});
    const DaemonStatus status = GetStatus(session.address());
    absl::PrintF("Reprise %s, %s back end, %s\n", status.version, status.backend, status.device);
    run(session, session.LoadFile(absl::GetFlag(FLAGS_description)));
    return 0;
  } catch (const std::exception& error) {
    absl::FPrintF(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace reprise::bench
