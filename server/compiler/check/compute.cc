#include "server/compiler/check/compute.h"

#include <algorithm>
#include <iterator>

#include "server/compiler/check/blocks.h"
#include "server/compiler/check/foreign.h"
#include "server/compiler/check/statements.h"
#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

class ComputeChecker {
 public:
  ComputeChecker(Scope& scope, const Locator& where) : scope_(scope), where_(where) {}

  // With `may_split`, the source may hold several statements of which only some are NumPy.
  absl::Status Check(std::string_view source, bool may_split) {
    size_t reached = 0;
    const absl::StatusOr<std::vector<StatementSyntax>> statements =
        ParseStatements(source, reached);
    scope_.MoveTo(where_(source.substr(reached)));
    if (statements.ok()) {
      for (const StatementSyntax& statement : *statements) RETURN_IF_ERROR(Check(statement));
      return absl::OkStatus();
    }
    if (scope_.foreign == nullptr) return statements.status();
    if (!may_split) return InNumPy(source, statements.status());
    const std::vector<std::string_view> parts = scope_.foreign->Split(source);
    for (std::string_view part : parts) RETURN_IF_ERROR(Check(part, /*may_split=*/false));
    if (in_numpy_) return absl::OkStatus();
    scope_.MoveTo(where_(source.substr(reached)));
    return statements.status();
  }

  // A function's loops and branches need a list of nodes.
  void Finish(Node& node) {
    Open();
    if (nodes_.size() == 1) return void(node.content = std::move(nodes_[0].content));
    for (size_t k = 0; k < nodes_.size(); ++k) {
      nodes_[k].key = absl::StrCat("#", k);
      nodes_[k].path = absl::StrCat(node.path, "/", k);
    }
    node.content = Branch{arrays::Truth(true), std::move(nodes_), {}};
  }

 private:
  Compute& Open() {
    if (nodes_.empty() || !std::holds_alternative<Compute>(nodes_.back().content))
      nodes_.push_back({"", "", "compute", Compute(), {}, {}});
    return std::get<Compute>(nodes_.back().content);
  }

  void MoveTo(std::string_view statement) {
    scope_.MoveTo(absl::StrCat(where_(statement), ": ", Excerpt(statement)));
  }

  absl::Status Check(const StatementSyntax& statement) {
    MoveTo(statement.text);
    if (statement.kind != StatementSyntax::kAssign)
      return CheckBlock(scope_, where_, statement, Open());

    absl::StatusOr<Statement> checked = CheckAssignment(scope_, statement);
    if (!checked.ok())
      return scope_.foreign != nullptr ? InNumPy(statement.text, checked.status())
                                       : checked.status();
    Open().statements.push_back(*std::move(checked));
    return absl::OkStatus();
  }

  absl::Status InNumPy(std::string_view statement, const absl::Status& refusal) {
    const int place = scope_.place_index();
    scope_.locals.clear();
    MoveTo(statement);
    std::optional<absl::StatusOr<Nodes>> nodes = scope_.foreign->Check(scope_, statement);
    if (!nodes) return scope_.ReturnTo(place), refusal;
    if (!nodes->ok()) return scope_.MoveTo(""), nodes->status();
    in_numpy_ = true;
    for (Node& node : **nodes) {
      if (auto* compute = std::get_if<Compute>(&node.content)) {
        std::ranges::move(compute->statements, std::back_inserter(Open().statements));
      } else {
        nodes_.push_back(std::move(node));
      }
    }
    return absl::OkStatus();
  }

  Scope& scope_;
  const Locator& where_;
  Nodes nodes_;
  bool in_numpy_ = false;
};

}  // namespace

absl::Status CheckCompute(Scope& scope, const Locator& where, std::string_view source, Node& node) {
  // The most that the tokens and the syntax of a byte take.
  const Budget::Loan syntax(256 * std::min<int64_t>(source.size(), kMaxSourceBytes));
  ComputeChecker checker(scope, where);
  RETURN_IF_ERROR(checker.Check(source, /*may_split=*/true));
  checker.Finish(node);
  return absl::OkStatus();
}

}  // namespace reprise
