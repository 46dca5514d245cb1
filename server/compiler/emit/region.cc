#include "server/compiler/emit/region.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"
#include "kernels/common/control.h"
#include "server/compiler/emit/exits.h"
#include "server/compiler/emit/fused_loops.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {
namespace {

class RegionWriter {
 public:
  RegionWriter(Printer& printer, Lines& out)
      : printer_(printer), plan_(printer.plan()), out_(out) {}

  // A jump is always forwards, but for those that repeat or restart a loop.
  void Segments(int first, int last, int own_loop = kNone, int own_restart = kNone) {
    for (int basic_block = first; basic_block <= last; ++basic_block) {
      if (const int id = plan_.LoopRestartingAt(basic_block);
          id != kNone && id != own_restart && plan_.loops[id].resident) {
        const int end = plan_.loops[id].end();
        out_.Add("while (pc - $0 < $1) {", basic_block, end - basic_block);
        Segments(basic_block, end - 1, kNone, id);
        out_.Add("}");
        basic_block = end - 1;
        continue;
      }
      const int id = plan_.LoopStartingAt(basic_block);
      if (id != kNone && id != own_loop && plan_.loops[id].resident) {
        Loop(id);
        basic_block = plan_.loops[id].last;
        continue;
      }
      out_.Add("if (pc == $0) {", basic_block);
      Body(plan_.basic_blocks[basic_block]);
      out_.Add("}");
    }
  }

 private:
  void Loop(int id) {
    const PlannedLoop& loop = plan_.loops[id];
    if (loop.first != loop.last) {
      out_.Add("while (pc - $0 <= $1) {", loop.first, loop.last - loop.first);
      Segments(loop.first, loop.last, id);
      return out_.Add("}");
    }
    const BasicBlock& basic_block = plan_.basic_blocks[loop.first];
    out_.Add("if (pc == $0) {", loop.first);
    const Lines leaving = printer_.target() == Target::kCuda ? Keep(id, basic_block) : Lines();
    out_.Add("do {");
    Body(basic_block);
    out_.Add("} while (pc == $0);", loop.first);
    printer_.kept.clear();
    out_.Add(leaving);
    if (loop.owed) Settle(loop);
    out_.Add("}");
  }

  // So the host sees the same arrays at a pause, whatever the plan.
  void Settle(const PlannedLoop& loop) {
    out_.Add("if (pc == kPaused) {");
    out_.Add("c.Barrier<true>();");
    Scalars scalars;
    Visit(loop.owed->value, [&](const ExprPtr& e) {
      if (e->kind == Expr::kValue) scalars.from_home.push_back(e->id);
    });
    Define(scalars);
    PrintMap(printer_, *loop.owed, out_);
    out_.Add("$0 = false;", printer_.Home(loop.owes, /*written=*/true));
    out_.Add("}");
  }

  // Returns what puts the arrays back.
  Lines Keep(int loop, const BasicBlock& basic_block) {
    std::set<int> written;
    for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage) {
      VisitAccesses(plan_, stage, [&](const Expr& access, const Op*, bool store) {
        if (store) written.insert(access.id);
      });
    }
    // An earlier loop's threads may still be reading the same shared memory.
    if (!plan_.loops[loop].kept.empty()) out_.Add("__syncthreads();");
    Lines leaving;
    for (int id : plan_.loops[loop].kept) {
      const bool matrix = plan_.symbols[id].role == Symbol::kPart;
      const std::string whole = matrix ? printer_.RowGroups(id) : printer_.Array(id);
      const std::string range =
          printer_.BlockRange(matrix ? RowsDim(plan_, id) : plan_.symbols[id].shape[0]);
      const std::string name = absl::StrCat("kept", printer_.kept.size());
      out_.Add("const auto $0 = Keep($1, $2, $3);", name, whole,
               printer_.Argument({KernelArgument::kKeptAt, id, loop}), range);
      if (written.contains(id)) leaving.Add("PutBack($0, $1, $2);", whole, name, range);
      printer_.kept[id] = name;
    }
    if (!printer_.kept.empty()) out_.Add("__syncthreads();");
    if (!leaving.text().empty()) leaving.Add("c.Barrier<true>();");
    return leaving;
  }

  void Body(const BasicBlock& basic_block) {
    printer_.SetBasicBlock(basic_block);
    defined_.clear();
    int last_barrier = kNone;
    for (int index = basic_block.first_stage; index <= basic_block.last_stage; ++index) {
      if (plan_.stages[index].barrier) last_barrier = index;
    }
    for (int index = basic_block.first_stage; index <= basic_block.last_stage; ++index) {
      const Stage& stage = plan_.stages[index];
      Define(stage.scalars);
      for (const FusedLoop& fused : stage.fused_loops) PrintFusedLoop(printer_, fused, out_);
      if (index == basic_block.last_stage) {
        Define(basic_block.exit_scalars);
        PrintExitValues(printer_, basic_block.exit, out_);
      }
      if (index == last_barrier && basic_block.exit.check) out_.Add("c.WatchClock();");
      if (stage.barrier) Barrier(stage);
    }
    // No data needs this barrier. It saves the loops after it up to a fifth of their registers.
    if (basic_block.exit.may_restore) out_.Add("c.Barrier<true>();");
    const std::string next = PrintExitDecision(printer_, basic_block.exit, "c.Hear()", out_);
    out_.Add("pc = $0;", next);
  }

  // Every thread has every value, so nothing is spilled.
  void Define(const Scalars& scalars) {
    for (int id : scalars.from_home) {
      if (defined_.insert(id).second)
        printer_.Define(id, printer_.Home(plan_.values[id].symbol), out_);
    }
    for (const Op& op : scalars.finishes)
      printer_.Define(op.result, absl::StrCat("r", op.result, ".Total()"), out_);
    for (const Op& op : scalars.steps) printer_.Define(op.result, printer_.Print(op.value), out_);
  }

  void Barrier(const Stage& stage) {
    std::vector<std::string> totals;
    for (const FusedLoop& fused : stage.fused_loops) {
      for (const Op& op : fused.ops) {
        if (op.kind == Op::kReduce) totals.push_back(absl::StrCat("r", op.result));
      }
    }
    std::span<const std::string> left = totals;
    do {
      const size_t count = std::min<size_t>(left.size(), kernels::kReductionsPerBarrier);
      out_.Add("c.Barrier<$0>($1);", stage.publishes && count == left.size(),
               absl::StrJoin(left.first(count), ", "));
      left = left.subspan(count);
    } while (!left.empty());
  }

  Printer& printer_;
  const Plan& plan_;
  Lines& out_;
  std::set<int> defined_;  // the values that the basic block has taken from their homes
};

}  // namespace

void PrintRegion(Printer& printer, const Unit& region, Lines& out) {
  const int first = printer.plan().stages[region.first_stage].basic_block;
  const int last = printer.plan().stages[region.last_stage].basic_block;
  out.Add("Resident c(a.w[0], place, $0);", printer.Argument({KernelArgument::kSlots}));
  out.Add("u32 pc = c.control->pc;");
  PrintGate(printer, absl::StrCat("pc - ", first, " > ", last - first), last, out);
  Lines body;
  RegionWriter(printer, body).Segments(first, last);
  for (const Printer::Register& home : printer.registers())
    out.Add("auto $0 = $1;", home.name, home.memory);
  out.Add(body);
  out.Add("c.Barrier<true>();");
  out.Add("if (!place.leads()) return;");
  for (const Printer::Register& home : printer.registers()) {
    if (home.written) out.Add("$0 = $1;", home.memory, home.name);
  }
  out.Add("c.Leave(pc, $0);", !printer.plan().basic_blocks[last].runs_on);
  PrintSteering(printer, last, out);
}

}  // namespace reprise
