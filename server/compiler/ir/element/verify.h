// Checks the rules that the element IR states for its expressions, ops and basic blocks.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// A failure is INTERNAL: the compiler's fault, not the user's.
absl::Status Verify(const Lowered& lowered);

// The parts that a plan has too. It keeps the first fault.
class ElementVerifier {
 public:
  ElementVerifier(const Tables& tables, std::string ir) : tables_(tables), ir_(std::move(ir)) {}

  const absl::Status& status() const { return status_; }
  void MoveTo(std::string where) { where_ = std::move(where); }
  void Require(bool holds, std::string_view fault);

  // Both may use only the values in `defined`.
  void CheckOp(const Op& op, const std::set<int>& defined);
  void CheckExit(const Exit& exit, const std::set<int>& defined, int basic_blocks);

 private:
  void CheckPart(const Expr& part, const std::set<int>& defined);

  const Tables& tables_;
  const std::string ir_;
  std::string where_;
  absl::Status status_;
};

}  // namespace reprise
