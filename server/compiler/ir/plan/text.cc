#include "server/compiler/ir/plan/text.h"

#include "absl/functional/overload.h"
#include "server/base/status.h"
#include "server/compiler/ir/element/text.h"

namespace reprise {
namespace {

class PlanWriter : public ElementWriter {
 public:
  explicit PlanWriter(const Plan& plan) : ElementWriter(plan), plan_(plan) {
    for (const auto& [array, owner] : plan.storage)
      Line(absl::StrCat("memory ", SymbolText(array),
                        array == owner ? "" : " in " + SymbolText(owner)));
    for (const PlannedLoop& loop : plan.loops) {
      Line(absl::StrCat("loop ", Quoted(loop.source->name), " is basic blocks ", loop.first, " to ",
                        loop.last,
                        loop.resident ? ", resident" : absl::StrCat(", unroll ", loop.unroll),
                        loop.kept.empty() ? "" : ", keeps " + SymbolsText(loop.kept)));
    }
    for (size_t index = 0; index < plan.basic_blocks.size(); ++index) {
      const BasicBlock& basic_block = plan.basic_blocks[index];
      Indented(absl::StrCat("basic block ", index, basic_block.guarded ? ", guarded" : "",
                            basic_block.runs_on ? ", runs on" : ""),
               [&] { WriteBlock(basic_block); });
    }
  }

 private:
  void WriteBlock(const BasicBlock& basic_block) {
    WriteCalls(basic_block);
    for (int index = basic_block.first_stage; index <= basic_block.last_stage; ++index) {
      const Stage& stage = plan_.stages[index];
      Indented(absl::StrCat("stage ", index, " in kernel ", plan_.UnitOf(index)),
               [&] { WriteStage(stage); });
      if (stage.barrier) Line(stage.publishes ? "barrier that publishes" : "barrier");
    }
    WriteScalars(basic_block.exit_scalars);
    const std::optional<LoopCheck>& check = basic_block.exit.check;
    WriteExit(basic_block.exit, check ? &plan_.loops[check->loop] : nullptr);
  }

  void WriteStage(const Stage& stage) {
    WriteScalars(stage.scalars);
    for (int value : stage.spills) Line(absl::StrCat("spill v", value));
    for (const FusedLoop& fused : stage.fused_loops) {
      const std::string shape = TextOf(fused.shape);
      Indented(absl::StrCat(LoopText(fused.domain, fused.guard), shape.empty() ? "" : ", ", shape),
               [&] {
                 for (const Op& op : fused.ops) WriteOp(op, /*fused=*/true);
                 if (const auto* interior = std::get_if<Interior>(&fused.shape)) {
                   Indented("inside", [&] {
                     for (const Op& op : interior->ops) WriteOp(op, /*fused=*/true);
                   });
                 }
               });
    }
  }

  void WriteScalars(const Scalars& scalars) {
    for (int value : scalars.from_home) WriteHome(value, plan_.values[value].symbol);
    for (int value : scalars.from_state) Line(absl::StrCat("reload v", value));
    for (const Op& op : scalars.finishes) Line(absl::StrCat("finish v", op.result));
    for (const Op& op : scalars.steps) WriteOp(op);
  }

  const Plan& plan_;
};

}  // namespace

std::string TextOf(const LoopShape& shape) {
  return std::visit(
      absl::Overload{[](std::monostate) -> std::string { return ""; },
                     [](const Interior& interior) -> std::string {
                       const std::string walk = absl::StrCat(interior.rows, " rows to a thread");
                       return interior.bounds.empty()
                                  ? walk
                                  : absl::StrCat("edges apart",
                                                 interior.rows > 1 ? ", " + walk : "");
                     },
                     [](const Products&) -> std::string { return "products in tiles"; },
                     [](const CrossFolds&) -> std::string { return "folds across elements"; },
                     [](const ShortRows&) -> std::string { return "short rows"; },
                     [](const PrivateSums&) -> std::string { return "private sums"; }},
      shape);
}

std::string TextOf(const Plan& plan) { return PlanWriter(plan).text(); }

}  // namespace reprise
