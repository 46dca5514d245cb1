#include "server/compiler/emit/emit.h"

#include <utility>

#include "server/compiler/emit/exits.h"
#include "server/compiler/emit/fused_loops.h"
#include "server/compiler/emit/region.h"
#include "server/compiler/tune/launch.h"

namespace reprise {
namespace {

// 4 KiB, which every GPU accepts.
constexpr size_t kMaxWords = 512;

// A region is compiled for one block on a processor, so that it has all the registers. Any other
// kernel is for two: with more, it would have too few to keep several loads in flight.
void OpenKernel(Target target, std::string_view name, size_t words, bool region, Lines& out) {
  if (target == Target::kCpu) {
    out.Add("extern \"C\" REPRISE_KERNEL void $0(const Words<$1>& a, Place place) {", name, words);
  } else {
    out.Add("extern \"C\" __global__ void __launch_bounds__($2, $3) $0(const Words<$1> a) {", name,
            words, kMaxBlockThreads, region ? 1 : 2);
    out.Add("const Place place = {};");
  }
  if (!region) out.Add("Context c(a.w[0], place);");
}

void PrintScalars(Printer& printer, const Scalars& scalars, Lines& out) {
  const Plan& plan = printer.plan();
  for (int id : scalars.from_home) printer.Define(id, printer.Home(plan.values[id].symbol), out);
  for (int id : scalars.from_state) printer.Define(id, printer.Spill(id), out);
  for (const Op& op : scalars.finishes) {
    const std::string partials = printer.Argument({Word::kPartials, op.result});
    const std::string blocks = printer.Argument({Word::kBlocks, plan.values[op.result].stage});
    printer.Define(op.result,
                   absl::Substitute("Finish<$0>($1, $2)",
                                    printer.Reducer(op.reducer, op.value->type), partials, blocks),
                   out);
  }
  for (const Op& op : scalars.steps) printer.Define(op.result, printer.Print(op.value), out);
}

void PrintStage(Printer& printer, int index, Lines& out) {
  const Stage& stage = printer.plan().stages[index];
  const Segment& segment = printer.plan().segments[stage.segment];
  printer.SetSegment(segment);
  PrintGate(
      printer,
      absl::StrCat("!c.", index == segment.first_stage ? "Enter(" : "Inside(", stage.segment, ")"),
      index == segment.last_stage ? stage.segment : kNone, out);
  PrintScalars(printer, stage.scalars, out);
  for (int id : stage.spills) out.Add("if (place.leads()) $0 = v$1;", printer.Spill(id), id);
  for (const Sweep& sweep : stage.sweeps) {
    PrintSweep(printer, sweep, out);
    for (const Op& op : sweep.ops) {
      if (op.kind == Op::kReduce)
        out.Add("r$0.Publish(c, $1);", op.result, printer.Argument({Word::kPartials, op.result}));
    }
  }
  if (index != segment.last_stage) return;
  out.Add("if (!place.leads()) return;");
  if (segment.exit.check) out.Add("News news = ReadNews(c);");
  PrintScalars(printer, segment.exit_scalars, out);
  PrintExitValues(printer, segment.exit, out);
  const std::string next = PrintExitDecision(printer, segment.exit, "news", out);
  out.Add(segment.exit.check ? "Advance(c, news, $0);" : "Jump(c, $0, $1);", next,
          !segment.runs_on);
  PrintSteering(printer, stage.segment, out);
}

}  // namespace

std::string KernelName(int unit) { return absl::StrCat("kernel", unit); }

absl::StatusOr<Source> Emit(const Plan& plan, Target target) {
  const bool resident = plan.variant.resident;
  Lines out;
  OpenKernel(target, kBeginKernel, 4, false, out);
  out.Add("BeginSlice(c, a.w[1]);");
  if (target == Target::kCuda) {
    if (resident) out.Add("ClearSlots(a.w[2], a.w[3]);");
    out.Add("}");
    OpenKernel(target, kGuardKernel, 4, false, out);
    out.Add("Arm(c, a.w[1], a.w[2], a.w[2]);");
    out.Add("}");
    OpenKernel(target, kEmptyKernel, 4, false, out);
  }
  out.Add("}\n");
  Source source;
  std::map<int, int> sites;
  for (const Unit& unit : plan.units) {
    Printer printer(plan, target, unit, sites);
    Lines body;
    if (resident) {
      PrintRegion(printer, unit, body);
    } else {
      PrintStage(printer, unit.first_stage, body);
    }
    if (printer.words().size() > kMaxWords) {
      return Invalid(resident ? "one loop" : "one statement",
                     " uses more arrays, sizes and parameters than a kernel's limit of ", kMaxWords,
                     resident ? "; use another loop mode" : "; split it");
    }
    OpenKernel(target, KernelName(source.arguments.size()), printer.words().size(), resident, out);
    printer.Unpack(out);
    out.Add(body);
    out.Add("}\n");
    source.arguments.push_back(printer.words());
  }
  source.text = absl::StrCat("namespace reprise::kernels {\n\n", out.text(),
                             "}  // namespace reprise::kernels\n");
  source.sites.resize(sites.size());
  for (const auto& [site, number] : sites) source.sites[number] = site;
  return source;
}

}  // namespace reprise
