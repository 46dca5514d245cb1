#include "server/compiler/python/script.h"

#include <algorithm>

namespace reprise::python {
namespace {

// What stands in for a size that is not known yet.
constexpr uint64_t kAnyLength = 1025;

}  // namespace

std::string Script::KeyOf(const Givens& givens) const {
  std::string key;
  for (const std::string& name : signature_.open()) {
    const auto found = givens.find(name);
    const auto param = std::ranges::find(signature_.params(), name, &v1::Param::name);
    if (found == givens.end()) {
      key += param == signature_.params().end() ? "-" : param->has_f64() ? "f" : "i";
    } else if (const Given& given = found->second; given.number) {
      key += std::holds_alternative<double>(*given.number) ? "f" : "i";
    } else {
      absl::StrAppend(&key, NameOf(given.type), given.sparse ? "s" : "d");
      for (int64_t length : given.shape.shape) key += length == 1 ? "1" : "n";
    }
    key += ",";
  }
  return key;
}

void SetFindings(Tracer& t, const Givens& givens) {
  for (const auto& [name, given] : givens) {
    if (given.sparse) t.set_up_numbers[name + ".nnz"] = given.shape.nonzeros;
    if (given.number && std::holds_alternative<int64_t>(*given.number))
      t.set_up_numbers[name] = std::get<int64_t>(*given.number);
  }
}

void SetValues(Tracer& t, const Givens& givens) {
  SizeSources sources;
  for (const auto& [name, id] : t.program.inputs) {
    const Symbol& symbol = t.program.symbols[id];
    const auto found = givens.find(name);
    if (found == givens.end()) continue;
    if (const Given& given = found->second; symbol.role != Symbol::kBuffer) {
      if (given.number) (given.earlier ? sources.defaults : sources.given)[id] = *given.number;
    } else if (!given.number && given.shape.shape.size() == symbol.shape.size() &&
               given.sparse == symbol.sparse()) {
      sources.buffers[id] = given.shape;
    }
  }
  const absl::StatusOr<Sizes> sizes =
      ResolveSizes(t.program, t.program.symbols, sources, /*partial=*/true);
  if (!sizes.ok()) throw Refusal{std::string(sizes.status().message()), Refusal::kPastLimit};
  t.values = sizes->values;
  for (size_t id = 0; id < t.values.size(); ++id) {
    const Symbol& symbol = t.program.symbols[id];
    if (symbol.role == Symbol::kExtent && !t.values[id])
      t.values[id] = Encode(kAnyLength, symbol.type);
  }
}

}  // namespace reprise::python
