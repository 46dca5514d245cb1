// Pieces of descriptions, and arguments, that tests in several files use.
#pragma once

#include <cstdint>
#include <string>

namespace reprise::test {

// More passes than any test will wait for.
inline constexpr int64_t kEndless = int64_t{1} << 60;

// A node with these statements, which have no single quote.
inline std::string Compute(const std::string& statements) {
  return "nodes { compute: '" + statements + "' }";
}

// Each replay adds `step` to `total`.
inline constexpr char kAdd[] = R"(
  name: "add"
  params { name: "step" f64: 1 }
  buffers { name: "total" }
  nodes { compute: "total += step" })";

}  // namespace reprise::test
