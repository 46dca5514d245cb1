#include "server/compiler/ir/element/verify.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/linear.h"

namespace reprise {
namespace {

// Whether an element of the map may load what another one stores.
bool LoadsOtherElements(const Tables& tables, const Op& map) {
  bool found = false;
  Visit(map.value, [&](const ExprPtr& load) {
    if (load->kind != Expr::kLoad || load->id != map.target->id) return;
    for (const Range& axis : map.domain) {
      bool pinned = false;
      for (size_t k = 0; k < load->args.size(); ++k) {
        const ExprPtr stored = WithoutCheck(map.target->args[k]);
        pinned |= SteppingVariable(stored) == axis.variable &&
                  AreAlike(tables, WithoutCheck(load->args[k]), stored);
      }
      found |= !pinned;
    }
  });
  return found;
}

}  // namespace

void ElementVerifier::Require(bool holds, std::string_view fault) {
  if (!holds && status_.ok())
    status_ = absl::InternalError(absl::StrCat(ir_, ": ", where_, ": ", fault));
}

void ElementVerifier::CheckPart(const Expr& part, const std::set<int>& defined) {
  std::vector<Type> types(part.args.size());
  std::ranges::transform(part.args, types.begin(), &Expr::type);
  Require(part.kind != Expr::kScalar && part.kind != Expr::kStored, "a part was not lowered");
  Require(part.kind == Expr::kLoad || std::ranges::count(part.args, Expr::kIndex, &Expr::kind) == 0,
          "a checked index stands outside a load");
  if (part.kind == Expr::kValue) {
    Require(defined.contains(part.id),
            absl::StrCat("v", part.id, " is used where it is not known"));
  } else if (part.kind == Expr::kLoad) {
    const Symbol& array = tables_.symbols[part.id];
    Require(!array.sparse() && array.type == part.type &&
                types == std::vector(array.shape.size(), Type::kI64),
            absl::StrCat("an access does not suit ", array.name));
  } else if (part.kind == Expr::kCall) {
    Require(Suits(part.function, types, part.type),
            absl::StrCat("the types do not suit ", TraitsOf(part.function).name));
  } else if (part.kind == Expr::kSelect) {
    Require(types == std::vector{Type::kBool, part.type, part.type},
            "the types do not suit a select");
  } else if (part.kind == Expr::kRowSum) {
    const Expr& first = *part.ranges[0].begin;
    Require(first.kind == Expr::kLoad && first.id == part.id, "a row sum is over no row");
  }
}

void ElementVerifier::CheckOp(const Op& op, const std::set<int>& defined) {
  std::set<int> variables;
  for (const Range& range : op.domain) {
    Require(range.variable == std::ssize(variables), "the domain is not of the axis variables");
    variables.insert(range.variable);
  }
  VisitOperands(op, [&](const ExprPtr& e) {
    CheckPart(*e, defined);
    if (e->kind == Expr::kSet) variables.insert(e->id);
  });
  Require(std::ranges::includes(variables, op.value->free), "a variable is used outside its scope");
  if (!op.target) return;
  CheckPart(*op.target, defined);
  Require(std::ranges::includes(variables, op.target->free),
          "a variable is used outside its scope");
  if (op.kind != Op::kMap) return;
  Require(op.value->type == op.target->type, "the value has not the target's type");
  Require(!LoadsOtherElements(tables_, op), "a map loads what its other elements store");
}

void ElementVerifier::CheckExit(const Exit& exit, const std::set<int>& defined, int basic_blocks) {
  VisitOperands(exit, [&](const ExprPtr& e) { CheckPart(*e, defined); });
  for (const auto& [symbol, value] : exit.commits) {
    Require(tables_.symbols[symbol].shape.empty() && tables_.symbols[symbol].type == value->type &&
                value->free.empty(),
            absl::StrCat("a commit does not suit ", tables_.symbols[symbol].name));
  }
  // Past the last basic block is the end.
  const auto is_target = [&](int index) { return 0 <= index && index <= basic_blocks + 1; };
  Require(is_target(exit.next) && (!exit.condition || is_target(exit.otherwise)),
          "the exit leads nowhere");
}

absl::Status Verify(const Lowered& lowered) {
  ElementVerifier verifier(lowered, "element IR");
  const int count = lowered.basic_blocks.size();
  for (int index = 0; index < count; ++index) {
    const LoweredBlock& basic_block = lowered.basic_blocks[index];
    std::set<int> defined;
    const auto from_home = [&](const ExprPtr& e) {
      if (e->kind == Expr::kValue && lowered.values[e->id].symbol != kNone) defined.insert(e->id);
    };
    for (const Op& op : basic_block.ops) {
      verifier.MoveTo(absl::StrCat("basic block ", index, ", ", op.text));
      VisitOperands(op, from_home);
      verifier.CheckOp(op, defined);
      verifier.Require(op.node < std::ssize(basic_block.after), "the op belongs to no node");
      if (op.kind == Op::kStep || op.kind == Op::kReduce)
        verifier.Require(defined.insert(op.result).second, "a value is assigned twice");
    }
    verifier.MoveTo(absl::StrCat("the exit of basic block ", index));
    VisitOperands(basic_block.exit, from_home);
    verifier.CheckExit(basic_block.exit, defined, count);
  }
  return verifier.status();
}

}  // namespace reprise
