#include "server/compiler/emit/region.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"
#include "kernels/common/control.h"
#include "server/compiler/emit/exits.h"
#include "server/compiler/emit/fused_loops.h"
#include "server/compiler/ir/plan/access.h"
#include "server/compiler/ir/plan/products.h"

namespace reprise {
namespace {

class RegionWriter {
 public:
  RegionWriter(Printer& printer, Lines& out)
      : printer_(printer), plan_(printer.plan()), out_(out) {}

  // A jump is always forwards, but for those that repeat or restart a loop.
  void Segments(int first, int last, int own_loop = kNone, int own_restart = kNone) {
    for (int segment = first; segment <= last; ++segment) {
      if (const int id = plan_.LoopRestartingAt(segment);
          id != kNone && id != own_restart && plan_.loops[id].resident) {
        const int end = plan_.loops[id].end();
        out_.Add("while (pc - $0 < $1) {", segment, end - segment);
        Segments(segment, end - 1, kNone, id);
        out_.Add("}");
        segment = end - 1;
        continue;
      }
      const int id = plan_.LoopStartingAt(segment);
      if (id != kNone && id != own_loop && plan_.loops[id].resident) {
        Loop(id);
        segment = plan_.loops[id].last;
        continue;
      }
      out_.Add("if (pc == $0) {", segment);
      Body(plan_.segments[segment]);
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
    const Segment& segment = plan_.segments[loop.first];
    out_.Add("if (pc == $0) {", loop.first);
    const Lines leaving = printer_.target() == Target::kCuda ? Keep(id, segment) : Lines();
    out_.Add("do {");
    Body(segment);
    out_.Add("} while (pc == $0);", loop.first);
    printer_.kept.clear();
    out_.Add(leaving);
    out_.Add("}");
  }

  // Returns what puts the arrays back.
  Lines Keep(int loop, const Segment& segment) {
    std::set<int> written;
    for (int stage = segment.first_stage; stage <= segment.last_stage; ++stage) {
      VisitAccesses(plan_, stage, [&](const Expr& access, const Op*, bool store) {
        if (store) written.insert(access.id);
      });
    }
    // An earlier loop's threads may still be reading the same shared memory.
    if (!plan_.loops[loop].kept.empty()) out_.Add("__syncthreads();");
    Lines leaving;
    for (int id : plan_.loops[loop].kept) {
      const bool matrix = plan_.symbols[id].role == Symbol::kPart;
      const std::string whole = matrix ? printer_.Slices(id) : printer_.Array(id);
      const std::string share =
          printer_.Share(matrix ? RowsDim(plan_, id) : plan_.symbols[id].shape[0]);
      const std::string name = absl::StrCat("kept", printer_.kept.size());
      out_.Add("const auto $0 = Keep($1, $2, $3);", name, whole,
               printer_.Argument({Word::kKeptAt, id, loop}), share);
      if (written.contains(id)) leaving.Add("PutBack($0, $1, $2);", whole, name, share);
      printer_.kept[id] = name;
    }
    if (!printer_.kept.empty()) out_.Add("__syncthreads();");
    if (!leaving.text().empty()) leaving.Add("c.Meet<true>();");
    return leaving;
  }

  void Body(const Segment& segment) {
    printer_.SetSegment(segment);
    defined_.clear();
    int last_meeting = kNone;
    for (int index = segment.first_stage; index <= segment.last_stage; ++index) {
      if (plan_.stages[index].meets) last_meeting = index;
    }
    for (int index = segment.first_stage; index <= segment.last_stage; ++index) {
      const Stage& stage = plan_.stages[index];
      Define(stage.scalars);
      for (const Sweep& sweep : stage.sweeps) PrintSweep(printer_, sweep, out_);
      if (index == segment.last_stage) {
        Define(segment.exit_scalars);
        PrintExitValues(printer_, segment.exit, out_);
      }
      if (index == last_meeting && segment.exit.check) out_.Add("c.WatchClock();");
      if (stage.meets) Meet(stage);
    }
    const std::string next = PrintExitDecision(printer_, segment.exit, "c.Hear()", out_);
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

  void Meet(const Stage& stage) {
    std::vector<std::string> totals;
    for (const Sweep& sweep : stage.sweeps) {
      for (const Op& op : sweep.ops) {
        if (op.kind == Op::kReduce) totals.push_back(absl::StrCat("r", op.result));
      }
    }
    std::span<const std::string> left = totals;
    do {
      const size_t count = std::min<size_t>(left.size(), kernels::kReductionsPerMeeting);
      out_.Add("c.Meet<$0>($1);", stage.publishes && count == left.size(),
               absl::StrJoin(left.first(count), ", "));
      left = left.subspan(count);
    } while (!left.empty());
  }

  Printer& printer_;
  const Plan& plan_;
  Lines& out_;
  std::set<int> defined_;  // the values that the segment has taken from their homes
};

}  // namespace

void PrintRegion(Printer& printer, const Unit& region, Lines& out) {
  const int first = printer.plan().stages[region.first_stage].segment;
  const int last = printer.plan().stages[region.last_stage].segment;
  out.Add("Resident c(a.w[0], place, $0);", printer.Argument({Word::kSlots}));
  out.Add("u32 pc = c.control->pc;");
  PrintGate(printer, absl::StrCat("pc - ", first, " > ", last - first), last, out);
  Lines body;
  RegionWriter(printer, body).Segments(first, last);
  for (const Printer::Register& home : printer.registers())
    out.Add("auto $0 = $1;", home.name, home.memory);
  out.Add(body);
  out.Add("c.Meet<true>();");
  out.Add("if (!place.leads()) return;");
  for (const Printer::Register& home : printer.registers()) {
    if (home.written) out.Add("$0 = $1;", home.memory, home.name);
  }
  out.Add("c.Leave(pc, $0);", !printer.plan().segments[last].runs_on);
  PrintSteering(printer, last, out);
}

}  // namespace reprise
