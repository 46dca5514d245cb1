// Solves real matrices with plain and Jacobi-preconditioned CG through a daemon, and checks each
// answer on the host and each iteration count against a reference.
//
//   ./dev bazel run //tests/real_matrices -- --data /absolute/folder
//
// The folder holds spd/NAME.mtx, and expected.json with the counts for b = A @ ones and x0 = 0:
//   {"spd": {"NAME.mtx": {"n": 100, "plain_iterations": 84, "jacobi_iterations": 77}}}
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <limits>
#include <nlohmann/json.hpp>
#include <reprise/reprise.hpp>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_format.h"
#include "client/connection/private_daemon.h"
#include "client/formats/array_file.h"

ABSL_FLAG(std::string, data, "", "The folder with spd/*.mtx and expected.json");
ABSL_FLAG(std::string, examples, "examples", "The folder with cg.txtpb and pcg.txtpb");
ABSL_FLAG(std::string, daemon, "", "The daemon's binary; by default it is found as the CLI does");
ABSL_FLAG(std::string, backend, "auto", "auto, cuda or cpu");
ABSL_FLAG(std::string, loop_mode, "auto", "auto, while, resident or host");
ABSL_FLAG(int64_t, max_n, std::numeric_limits<int64_t>::max(), "Leave out larger matrices");

namespace reprise {
namespace {

constexpr double kMaxResidual = 1e-8;

struct Method {
  const char* name;
  const char* file;
  const char* key;
  // How far the order of summation moves the count.
  double tolerance;
};

constexpr Method kMethods[] = {{"plain", "cg.txtpb", "plain_iterations", 0.10},
                               {"jacobi", "pcg.txtpb", "jacobi_iterations", 0.02}};

LoopMode WantedMode() {
  for (const LoopMode mode :
       {LoopMode::kAuto, LoopMode::kWhile, LoopMode::kResident, LoopMode::kHost}) {
    if (absl::GetFlag(FLAGS_loop_mode) == Name(mode)) return mode;
  }
  throw std::runtime_error("--loop_mode is auto, while, resident or host");
}

CsrMatrix<double> ReadMatrix(const std::string& path) {
  formats::Array array = formats::ReadArray(path, formats::Sparse<double>());
  return {array.shape[0], array.shape[1], std::move(array.pattern->row_offsets),
          std::move(array.pattern->columns),
          std::get<std::vector<double>>(std::move(array.values))};
}

std::vector<double> Multiply(const CsrMatrix<double>& a, const std::vector<double>& x) {
  std::vector<double> y(a.rows);
  for (int64_t row = 0; row < a.rows; ++row) {
    for (int64_t k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k) {
      y[row] += a.values[k] * x[a.columns[k]];
    }
  }
  return y;
}

double RelativeDistance(const std::vector<double>& from, const std::vector<double>& to) {
  double distance = 0, size = 0;
  for (size_t i = 0; i < to.size(); ++i) {
    distance += (from[i] - to[i]) * (from[i] - to[i]);
    size += to[i] * to[i];
  }
  return std::sqrt(distance / size);
}

// Prints one row of the table, and tells whether it passes.
bool Check(const Session& session, const std::string& name, const CsrMatrix<double>& a,
           const Method& method, int64_t expected) {
  const std::vector<double> b = Multiply(a, std::vector<double>(a.cols, 1));
  const Executable solver =
      session.LoadFile(absl::GetFlag(FLAGS_examples) + "/" + method.file)
          .Instantiate({{"A", session.Upload(a)}, {"b", session.Upload(b)}, {"rtol", 1e-8}},
                       WantedMode());
  const Result result = solver.Replay();
  const double residual = RelativeDistance(Multiply(a, solver.GetBuffer("x").Read<double>()), b);
  const bool count_agrees = std::abs(result.iterations - expected) <= method.tolerance * expected;
  const std::string verdict = !result.converged()          ? Name(result.reason)
                              : !(residual < kMaxResidual) ? "RESIDUAL TOO LARGE"
                              : !count_agrees              ? "COUNT DIFFERS"
                                                           : "ok";
  std::cout << absl::StrFormat("%-16s %7d  %-6s %10d %8d %9.2e %9.2f  %s\n", name, a.rows,
                               method.name, result.iterations, expected, residual,
                               1e3 * result.seconds, verdict)
            << std::flush;
  return verdict == "ok";
}

bool CheckAll() {
  const std::string data = absl::GetFlag(FLAGS_data);
  std::ifstream file(data + "/expected.json");
  if (!file) throw std::runtime_error("cannot open " + data + "/expected.json; see --data");
  const nlohmann::json matrices = nlohmann::json::parse(file).at("spd");

  const std::string program = absl::GetFlag(FLAGS_daemon);
  const client::PrivateDaemon daemon(program.empty() ? client::FindDaemon() : program,
                                     {"--backend", absl::GetFlag(FLAGS_backend)});
  const Session session = Session::Open({.address = daemon.address()});
  const DaemonStatus status = GetStatus(daemon.address());
  std::cout << status.backend << " (" << status.device << ")\n"
            << "matrix                 n  method iterations expected  residual        ms\n";

  const std::string folder = data + "/spd/";
  int solves = 0, passed = 0;
  for (const auto& [name, expected] : matrices.items()) {
    if (expected.at("n").get<int64_t>() > absl::GetFlag(FLAGS_max_n)) continue;
    const CsrMatrix<double> a = ReadMatrix(folder + name);
    for (const Method& method : kMethods) {
      ++solves;
      passed += Check(session, name, a, method, expected.at(method.key).get<int64_t>());
    }
  }
  std::cout << passed << " of " << solves << " solves pass\n";
  return solves > 0 && passed == solves;
}

}  // namespace
}  // namespace reprise

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("--data FOLDER: checks CG on the matrices there; see --helpfull");
  absl::ParseCommandLine(argc, argv);
  try {
    return reprise::CheckAll() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "real_matrices: " << error.what() << "\n";
    return 1;
  }
}
