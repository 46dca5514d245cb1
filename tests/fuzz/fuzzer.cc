// Joins the targets to libFuzzer, which run.sh links in. REPRISE_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string_view>

#include "absl/log/globals.h"
#include "tests/fuzz/targets.h"

// libFuzzer takes GCC's calls for comparisons of integers, but counts edges only in Clang's way, or
// in this section. So the linker sends GCC's call for each basic block here.
// NOLINTBEGIN(bugprone-reserved-identifier)
[[gnu::section("__libfuzzer_extra_counters"), gnu::aligned(64)]] uint8_t edge_counts[1 << 16];

extern "C" [[gnu::no_sanitize("address", "undefined")]] void __wrap___sanitizer_cov_trace_pc() {
  static uint16_t previous = 0;
  const uintptr_t offset = reinterpret_cast<uintptr_t>(__builtin_return_address(0)) -
                           reinterpret_cast<uintptr_t>(edge_counts);
  const uint16_t block = offset * 0x9e3779b97f4a7c15U >> 48;
  ++edge_counts[block ^ previous];
  previous = block >> 1;
}
extern "C" void __sanitizer_cov_trace_cmpf(float, float) {}
extern "C" void __sanitizer_cov_trace_cmpd(double, double) {}
// NOLINTEND(bugprone-reserved-identifier)

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace reprise::fuzz;  // NOLINT(google-build-using-namespace)
  static const auto target = [] {
    // Protobuf logs every string that is not UTF-8.
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
    const std::map<std::string_view, bool (*)(std::string_view)> targets = {
        {"language", Language}, {"description", Description}, {"python", Python}, {"files", Files}};
    const char* name = std::getenv("REPRISE_FUZZ_TARGET");
    return targets.at(name == nullptr ? "" : name);
  }();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
