// The statements of a description's `compute` nodes that are written in NumPy.
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "server/compiler/check/foreign.h"
#include "server/compiler/python/script.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

// Their names are the graph's, and assignment copies.
class NodeStatements : public Foreign {
 public:
  NodeStatements(const ParsedModules& modules, const Givens& givens, ProgramLibrary& library);

  void StartRound() override { values_.reset(); }
  std::vector<std::string_view> Split(std::string_view source) override;
  bool Defines(std::string_view name) const override { return defined_.contains(name); }
  std::optional<absl::StatusOr<Nodes>> Check(Scope& scope, std::string_view statement) override;

  bool used = false;
  bool needs_sizes = false;  // it has refused what other sizes might allow

 private:
  // Whether it has anything that the array language has no use for.
  bool ShowsNumPy(const Scope& scope, const Tree& tree) const;
  // Throws Refusal.
  Nodes Trace(Scope& scope, const ParsedModule& statement, bool settles, bool& could_settle);

  const ParsedModules& modules_;
  const Givens& givens_;
  ProgramLibrary& library_;
  std::set<std::string_view> defined_;
  std::optional<HostValues> values_;
};

}  // namespace reprise::python
