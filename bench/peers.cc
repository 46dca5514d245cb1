#include "bench/peers.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "bench/system.h"
#include "os/scoped_folder.h"

namespace reprise::bench {
namespace {

template <typename T>
void Save(const std::filesystem::path& path, const std::vector<T>& values) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace

Measurement MeasurePeer(const std::string& python, const std::string& script,
                        const std::string& peer, const LinearSystem& system) {
  const os::ScopedFolder scratch;
  const std::filesystem::path& folder = scratch.path();
  Save(folder / "row_offsets", system.row_offsets);
  Save(folder / "columns", system.columns);
  Save(folder / "values", system.values);
  Save(folder / "b", system.b);
  Save(folder / "rule",
       std::vector<double>{LinearSystem::kTolerance, 1.0 * system.max_iterations, kSolves});
  if (!Process({python, script, peer, folder}).Wait()) {
    throw std::runtime_error(script + " failed; its message is on standard error");
  }
  if (std::string reason; std::getline(std::ifstream(folder / "missing"), reason)) {
    throw Missing(reason);
  }

  Measurement result = {.name = peer};
  std::vector<double> x(system.n);
  std::ifstream summary(folder / "summary"), answer(folder / "x", std::ios::binary);
  summary >> result.microseconds_per_iteration >> result.iterations >> std::ws;
  if (!std::getline(summary, result.note) ||
      !answer.read(reinterpret_cast<char*>(x.data()), x.size() * sizeof(double))) {
    throw std::runtime_error(script + " left no answer");
  }
  result.relative_residual = system.RelativeResidual(x);
  return result;
}

}  // namespace reprise::bench
