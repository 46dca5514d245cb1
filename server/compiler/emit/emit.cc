#include "server/compiler/emit/emit.h"

#include <utility>

#include "server/compiler/emit/exits.h"
#include "server/compiler/emit/fused_loops.h"
#include "server/compiler/emit/region.h"
#include "server/compiler/tune/launch.h"

namespace reprise {
namespace {

// 4 KiB, which every GPU accepts.
constexpr size_t kMaxKernelArguments = 512;

// A region, or a kernel with `tiles`, is compiled for one block on a processor, so that it has all
// the registers. Any other is for two: with more, it would have too few to keep several loads in
// flight.
void OpenKernel(Target target, std::string_view name, size_t arguments, bool region, Lines& out,
                bool tiles = false) {
  if (target == Target::kCpu) {
    out.Add("extern \"C\" REPRISE_KERNEL void $0(const KernelArguments<$1>& a, Place place) {",
            name, arguments);
  } else {
    out.Add(
        "extern \"C\" __global__ void __launch_bounds__($2, $3) $0(const KernelArguments<$1> a) {",
        name, arguments, kMaxBlockThreads, region || tiles ? 1 : 2);
    out.Add("const Place place = {};");
  }
  if (!region) out.Add("Context c(a.w[0], place);");
}

void PrintScalars(Printer& printer, const Scalars& scalars, Lines& out) {
  const Plan& plan = printer.plan();
  for (int id : scalars.from_home) printer.Define(id, printer.Home(plan.values[id].symbol), out);
  for (int id : scalars.from_state) printer.Define(id, printer.Spill(id), out);
  for (const Op& op : scalars.finishes) {
    const std::string partials = printer.Argument({KernelArgument::kPartials, op.result});
    const std::string blocks =
        printer.Argument({KernelArgument::kBlocks, plan.values[op.result].stage});
    printer.Define(
        op.result,
        absl::Substitute("Finish<$0>($1, $2)", printer.ReducerType(op.reducer, op.value->type),
                         partials, blocks),
        out);
  }
  for (const Op& op : scalars.steps) printer.Define(op.result, printer.Print(op.value), out);
}

void PrintStage(Printer& printer, int index, Lines& out) {
  const Stage& stage = printer.plan().stages[index];
  const BasicBlock& basic_block = printer.plan().basic_blocks[stage.basic_block];
  printer.SetBasicBlock(basic_block);
  PrintGate(printer,
            absl::StrCat("!c.", index == basic_block.first_stage ? "Enter(" : "Inside(",
                         stage.basic_block, ")"),
            index == basic_block.last_stage ? stage.basic_block : kNone, out);
  PrintScalars(printer, stage.scalars, out);
  for (int id : stage.spills) out.Add("if (place.leads()) $0 = v$1;", printer.Spill(id), id);
  for (const FusedLoop& fused : stage.fused_loops) {
    PrintFusedLoop(printer, fused, out);
    for (const Op& op : fused.ops) {
      if (op.kind == Op::kReduce)
        out.Add("r$0.Publish(c, $1);", op.result,
                printer.Argument({KernelArgument::kPartials, op.result}));
    }
  }
  if (index != basic_block.last_stage) return;
  out.Add("if (!place.leads()) return;");
  if (basic_block.exit.check) out.Add("News news = ReadNews(c);");
  PrintScalars(printer, basic_block.exit_scalars, out);
  PrintExitValues(printer, basic_block.exit, out);
  const std::string next = PrintExitDecision(printer, basic_block.exit, "news", out);
  out.Add(basic_block.exit.check ? "Advance(c, news, $0);" : "Jump(c, $0, $1);", next,
          !basic_block.runs_on);
  PrintSteering(printer, stage.basic_block, out);
}

}  // namespace

std::string KernelName(int unit) { return absl::StrCat("kernel", unit); }

absl::StatusOr<Source> Emit(const Plan& plan, Target target) {
  const bool resident = plan.variant.resident;
  Lines out;
  OpenKernel(target, kBeginKernel, 4, false, out);
  out.Add("BeginTimeSlice(c, a.w[1]);");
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
    if (printer.arguments().size() > kMaxKernelArguments) {
      return Invalid(resident ? "one loop" : "one statement",
                     " uses more arrays, sizes and parameters than a kernel's limit of ",
                     kMaxKernelArguments, resident ? "; use another loop mode" : "; split it");
    }
    OpenKernel(target, KernelName(source.arguments.size()), printer.arguments().size(), resident,
               out, HasProducts(plan.stages[unit.first_stage]));
    printer.Unpack(out);
    out.Add(body);
    out.Add("}\n");
    source.arguments.push_back(printer.arguments());
  }
  source.text = absl::StrCat("namespace reprise::kernels {\n\n", out.text(),
                             "}  // namespace reprise::kernels\n");
  source.sites.resize(sites.size());
  for (const auto& [site, number] : sites) source.sites[number] = site;
  return source;
}

}  // namespace reprise
