// Measures Reprise against its targets, and prints Markdown. See docs/performance.md.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/chart.h"
#include "bench/echo.h"
#include "bench/run.h"
#include "bench/system.h"

ABSL_FLAG(std::string, backend, "auto", "auto, cuda or cpu");
ABSL_FLAG(std::vector<std::string>, rows, {}, "the groups of rows to measure; all by default");
ABSL_FLAG(bool, list, false, "only print the names of the groups");
ABSL_FLAG(bool, quick, false, "tiny sizes, which check the answers but give no useful figure");
ABSL_FLAG(std::string, chart, "", "where to write an SVG of the time per CG iteration");
ABSL_FLAG(std::string, python, "python3", "a Python with JAX, SciPy or both");
ABSL_FLAG(std::string, loop_mode, "auto", "auto, while, resident or host");
ABSL_FLAG(std::vector<std::string>, sides, {},
          "the sides of the Poisson grids; a problem has side * side unknowns");
ABSL_FLAG(int, log2_items, -1, "sorts, scans and segmented sums have 2 to this power items");
ABSL_FLAG(std::string, examples, "examples", "the folder of the examples");
ABSL_FLAG(std::string, peers, "bench/peers.py", "where peers.py is");
ABSL_FLAG(std::string, echo_on, "", "internal: be the echo server on this socket");

namespace reprise::bench {
namespace {

struct Group {
  std::string_view name;
  void (*measure)(Run&);
};

constexpr Group kGroups[] = {
    {"cg", GpuCgRows},       {"long_rows", LongRowsRows}, {"pagerank", PageRankRows},
    {"heat", HeatRows},      {"bratu", BratuRows},        {"step", StepRows},
    {"write", WriteRows},    {"clients", ClientsRows},    {"instantiate", InstantiateRows},
    {"cpu_cg", CpuCgRows},   {"control", ControlRows},    {"primitives", PrimitivesRows},
    {"kernels", KernelRows},
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::vector<Group> ChosenGroups() {
  std::vector<Group> chosen;
  for (const std::string& name : absl::GetFlag(FLAGS_rows)) {
    const Group* group = std::ranges::find(kGroups, name, &Group::name);
    if (group == std::end(kGroups)) {
      std::string message = absl::StrCat("--rows has no \"", name, "\"; it takes:");
      for (const Group& each : kGroups) absl::StrAppend(&message, " ", each.name);
      throw UsageError(message);
    }
    chosen.push_back(*group);
  }
  return chosen.empty() ? std::vector(std::begin(kGroups), std::end(kGroups)) : chosen;
}

LoopMode ParseLoopMode(std::string_view text) {
  for (LoopMode mode : {LoopMode::kAuto, LoopMode::kWhile, LoopMode::kResident, LoopMode::kHost}) {
    if (text == Name(mode)) return mode;
  }
  throw UsageError("--loop_mode takes auto, while, resident or host");
}

// `bazel run` starts a program in another folder than its user's.
std::string UsersPath(const std::string& path) {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  return folder == nullptr ? path : (std::filesystem::path(folder) / path).string();
}

Options ParseOptions() {
  const std::string python = absl::GetFlag(FLAGS_python);
  Options options = {.quick = absl::GetFlag(FLAGS_quick),
                     .loop_mode = ParseLoopMode(absl::GetFlag(FLAGS_loop_mode)),
                     .examples = absl::GetFlag(FLAGS_examples),
                     .python = python.find('/') == std::string::npos ? python : UsersPath(python),
                     .peers = absl::GetFlag(FLAGS_peers),
                     .log2_items = absl::GetFlag(FLAGS_log2_items)};
  if (options.log2_items < -1 || options.log2_items > 30) {
    throw UsageError("--log2_items takes 0 to 30");
  }
  for (const std::string& text : absl::GetFlag(FLAGS_sides)) {
    int& side = options.sides.emplace_back();
    // Beyond this the nonzeros do not fit the baselines' 32-bit indices.
    if (!absl::SimpleAtoi(text, &side) || side < 2 || side > 16384) {
      throw UsageError("--sides takes numbers from 2 to 16384");
    }
  }
  return options;
}

// Of the GPU's solvers if they ran, else of the CPU's.
void WriteChart(const std::string& path, const Report& report, const std::string& gpu,
                const std::string& host) {
  Require(!report.solvers.empty(), "--chart needs the rows cg on a GPU, or cpu_cg");
  std::ofstream file(path);
  file << (report.solvers.contains("cuda")
               ? ChartSvg(report.solvers.at("cuda"), gpu)
               : ChartSvg(report.solvers.at("cpu"), "CPU back end, " + host));
  Require(file.flush().good(), "cannot write " + path);
}

int Main() {
  const Options options = ParseOptions();
  const std::vector<Group> groups = ChosenGroups();
  if (absl::GetFlag(FLAGS_list)) {
    for (const Group& group : groups) absl::PrintF("%s\n", group.name);
    return 0;
  }
  unsetenv("REPRISE_SERVER");  // A ratio needs the daemon on the machine of its baseline.
  const Session session = Session::Open({.backend = absl::GetFlag(FLAGS_backend)});
  const DaemonStatus status = GetStatus(session.address());
  const std::string host = absl::StrCat(ProcessorName(), ", ", Processors(), " processors");

  Report report;
  Run run = {options, session, report};
  report.hardware = {"Reprise " + status.version + ", loop mode " + Name(options.loop_mode),
                     "GPU: " + (run.gpu() ? status.device : "none used"), "CPU: " + host};
  if (options.quick) report.hardware.emplace_back("**--quick: the figures mean nothing**");
  for (const Group& group : groups) {
    absl::FPrintF(stderr, "%s... ", group.name);
    const double microseconds = Microseconds([&] {
      try {
        group.measure(run);
      } catch (const std::exception& error) {
        report.failures.push_back(absl::StrCat(group.name, ": ", error.what()));
      }
    });
    absl::FPrintF(stderr, "%.1f s\n", microseconds / 1e6);
  }
  absl::PrintF("%s", report.Markdown());
  if (const std::string chart = absl::GetFlag(FLAGS_chart); !chart.empty()) {
    WriteChart(UsersPath(chart), report, status.device, host);
  }
  return report.failures.empty() ? 0 : 1;
}

}  // namespace
}  // namespace reprise::bench

int main(int argc, char** argv) {
  // Before anything else runs: Eigen is built for these, and may share template code with the rest.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    std::fputs("error: the benchmarks need a processor with AVX2 and FMA\n", stderr);
    return 1;
  }
  absl::SetProgramUsageMessage("measures Reprise against its targets, and prints Markdown");
  try {
    if (absl::ParseCommandLine(argc, argv).size() > 1) {
      throw reprise::bench::UsageError("there are only flags; see --helpfull");
    }
    if (const std::string socket = absl::GetFlag(FLAGS_echo_on); !socket.empty()) {
      reprise::bench::ServeEcho(socket);
    }
    return reprise::bench::Main();
  } catch (const reprise::bench::UsageError& error) {
    absl::FPrintF(stderr, "error: %s\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    absl::FPrintF(stderr, "error: %s\n", error.what());
    return 1;
  }
}
