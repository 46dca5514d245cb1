// How the checker reaches the front end of programs, for statements that are written in NumPy.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/check/scope.h"

namespace reprise {

// Serves one call of Check at a time.
class Foreign {
 public:
  virtual ~Foreign() = default;

  // Each round of Check calls it once, before any node.
  virtual void StartRound() = 0;

  // The outermost statements of a node. Empty if it is not Python.
  virtual std::vector<std::string_view> Split(std::string_view source) = 0;

  // Whether one of the graph's sources defines the name, which then hides any built-in one.
  virtual bool Defines(std::string_view name) const = 0;

  // Checks a statement at the scope's place. If it fails, and nothing shows it to be meant as
  // NumPy, it gives nothing.
  virtual std::optional<absl::StatusOr<Nodes>> Check(Scope& scope, std::string_view statement) = 0;
};

// Fails if the name is one of the sources'.
inline absl::Status RefuseForeignName(const Scope& scope, std::string_view name) {
  if (scope.foreign == nullptr || !scope.foreign->Defines(name)) return absl::OkStatus();
  return Invalid(Quoted(name),
                 " is defined in a source, so it can be used only in a statement of a `compute` "
                 "node, outside any block");
}

}  // namespace reprise
