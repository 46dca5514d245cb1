#include "server/compiler/ir/plan/verify.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/element/verify.h"
#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {
namespace {

class PlanVerifier : public ElementVerifier {
 public:
  explicit PlanVerifier(const Plan& plan) : ElementVerifier(plan, "plan"), plan_(plan) {
    MoveTo("its kernels");
    int next = 0;
    for (const Unit& unit : plan.units)
      Require(unit.first_stage == std::exchange(next, unit.last_stage + 1), "they skip a stage");
    Require(next == std::ssize(plan.stages), "they leave out a stage");
    for (const BasicBlock& basic_block : plan.basic_blocks) {
      left_.clear();
      std::set<int> defined;
      for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage)
        defined = CheckStage(stage);
      CheckScalars(basic_block.exit_scalars, defined);
      CheckExit(basic_block.exit, defined, plan.basic_blocks.size());
    }
  }

 private:
  // Adds them to `defined`.
  void CheckScalars(const Scalars& scalars, std::set<int>& defined) {
    for (int value : scalars.from_home) {
      const int symbol = plan_.values[value].symbol;
      Require(symbol != kNone &&
                  (plan_.symbols[symbol].role == Symbol::kBuffer || plan_.homes.contains(symbol)),
              "a value has no home");
      defined.insert(value);
    }
    const auto take = [&](int value) {
      Require(left_.contains(value), absl::StrCat("no earlier stage leaves v", value));
      defined.insert(value);
    };
    for (int value : scalars.from_state) take(value);
    for (const Op& op : scalars.finishes) take(op.result);
    for (const Op& op : scalars.steps) {
      CheckOp(op, defined);
      defined.insert(op.result);
    }
  }

  // Returns the values that its threads have.
  std::set<int> CheckStage(int index) {
    MoveTo(absl::StrCat("stage ", index));
    const Stage& stage = plan_.stages[index];
    std::set<int> defined;
    CheckScalars(stage.scalars, defined);
    for (int value : stage.spills) Require(defined.contains(value), "it spills what it lacks");
    left_.insert(stage.spills.begin(), stage.spills.end());
    for (const FusedLoop& fused : stage.fused_loops) {
      std::set<int> inside = defined;
      for (const Op& op : fused.ops) {
        Require(DomainKey(plan_, op) == DomainKey(plan_, fused.ops[0]), "unlike ops share a loop");
        CheckOp(op, inside);
        (op.kind == Op::kReduce ? left_ : inside).insert(op.result);
      }
    }
    CheckAccesses(index);
    return defined;
  }

  // Two ops may share an array that one stores to only element for element.
  void CheckAccesses(int stage) {
    struct Uses {
      std::set<const Op*> ops;
      std::set<std::string> keys;
      bool stored = false;
    };
    std::map<int, Uses> arrays;
    VisitAccesses(plan_, stage, [&](const Expr& access, const Op* op, bool store) {
      Uses& uses = arrays[access.id];
      uses.ops.insert(op);
      uses.keys.insert(op == nullptr ? "" : OwnKey(plan_, *op, access));
      uses.stored |= store;
    });
    for (const auto& [array, uses] : arrays) {
      const Symbol& symbol = plan_.symbols[array];
      Require(symbol.role != Symbol::kTemporary || symbol.rotation != kNone ||
                  plan_.storage.contains(array),
              symbol.name + " has no memory");
      Require(!uses.stored || uses.ops.size() == 1 ||
                  (uses.keys.size() == 1 && !uses.keys.contains("")),
              "its ops race on " + symbol.name);
    }
  }

  const Plan& plan_;
  std::set<int> left_;  // the spills and reductions of the basic block's stages so far
};

}  // namespace

absl::Status Verify(const Plan& plan) { return PlanVerifier(plan).status(); }

}  // namespace reprise
