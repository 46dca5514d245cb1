#include "server/compiler/emit/exits.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "kernels/common/control.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/ir/plan/conditionals.h"

namespace reprise {
namespace {

constexpr int kLongestSample = 2 + kMaxNesting + kMaxMonitors;

std::string CounterOf(const Plan& plan, int basic_block) {
  return basic_block < std::ssize(plan.basic_blocks) ? absl::StrCat(basic_block) : "kFinished";
}

void PrintCheckValues(Printer& printer, const LoopCheck& check, Lines& out) {
  out.Add("const bool due = $0;", printer.Print(check.due));
  out.Add("const bool until = due && $0;", printer.Print(check.until));
  out.Add("const u32 abort = due ? $0 : 0;", printer.Print(check.abort_if));
  out.Add("const bool at_cap = due && $0;", printer.Print(check.at_cap));
  if (check.monitors.empty()) return;
  std::vector<std::string> arguments = {absl::StrCat(check.loop)};
  for (const ExprPtr& count : check.iterations)
    arguments.push_back(absl::StrCat("u64(", printer.Print(count), ")"));
  std::vector<std::string> nans;
  for (const ExprPtr& value : check.monitors) {
    const std::string name = absl::StrCat("monitor", nans.size());
    out.Add("const f64 $0 = due ? $1 : 0;", name, printer.Print(value));
    arguments.push_back(absl::StrCat("BitCast<u64>(", name, ")"));
    nans.push_back(absl::StrCat(name, " != ", name));
  }
  out.Add("const bool nan_monitor = $0;", absl::StrJoin(nans, " || "));
  out.Add("const u64 sample[] = {$0};", absl::StrJoin(arguments, ", "));
}

std::string SampleIsDue(const Loop& loop, const std::string& iteration) {
  std::set<int64_t> periods;
  for (const Monitor& monitor : loop.monitors) periods.insert(monitor.every);
  if (periods.contains(1)) return "true";
  return absl::StrJoin(periods, " || ", [&](std::string* out, int64_t period) {
    absl::StrAppend(out, iteration, " % ", period, " == 0");
  });
}

uint32_t KindsOf(const PlannedLoop& loop) {
  return (loop.depth == 0 ? kernels::kOutermost : 0U) |
         (loop.source->resumable ? kernels::kResumable : 0U);
}

std::string Steering(Printer& printer, int basic_block) {
  const std::optional<Conditional> ended = EndedBy(printer.plan(), basic_block);
  const std::optional<Conditional> node = ended ? ended : ArmedBy(printer.plan(), basic_block);
  if (!node) return "";
  return absl::Substitute("$0(c, $1, $2, $3);", ended ? "Disarm" : "Arm",
                          printer.Argument({KernelArgument::kConditional}), node->first,
                          node->last);
}

}  // namespace

void PrintExitValues(Printer& printer, const Exit& exit, Lines& out) {
  const Plan& plan = printer.plan();
  // In the order of their homes, which does not depend on how the nodes were listed.
  std::multimap<int, int> commits;
  for (const auto& [symbol, value] : exit.commits)
    commits.emplace(plan.homes.contains(symbol) ? plan.homes.at(symbol) : 0, symbol);
  for (const auto& [home, symbol] : commits) {
    const std::string value = printer.Print(exit.commits.at(symbol));
    out.Add("$0 = $1;", printer.Home(symbol, /*written=*/true), value);
  }
  if (exit.condition) out.Add("const bool taken = $0;", printer.Print(exit.condition));
  if (exit.check && !IsInteger(exit.check->due, 0)) PrintCheckValues(printer, *exit.check, out);
}

std::string PrintExitDecision(Printer& printer, const Exit& exit, std::string_view news,
                              Lines& out) {
  const Plan& plan = printer.plan();
  for (const auto& [loop, count] : exit.leaves)
    out.Add("LeaveLoop(c, $0, $1);", plan.loops[loop].record, printer.Print(count));
  if (exit.condition)
    return absl::StrCat("taken ? ", CounterOf(plan, exit.next), " : ",
                        CounterOf(plan, exit.otherwise));
  if (exit.may_restore)
    return absl::StrCat("c.control->restoring != 0 ? kPaused : ", CounterOf(plan, exit.next));
  if (!exit.check) return CounterOf(plan, exit.next);
  const LoopCheck& check = *exit.check;
  const PlannedLoop& loop = plan.loops[check.loop];
  const std::string iteration = printer.Print(check.iterations.back());
  out.Add("Check exit(c, $0, {$1, $2, $3, $4, $5, $6, $7, $8}, $9);", news, check.loop, loop.record,
          plan.log_start, std::max(0, plan.log_words - kLongestSample), loop.first,
          CounterOf(plan, loop.After(check)), loop.source->until ? "kMaxIterations" : "kCompleted",
          absl::Substitute("$0, $1, $2, $3", loop.source->may_fail,
                           check.after_pass && loop.restart != kNone, KindsOf(loop),
                           check.loop + 1 < std::ssize(plan.loops) &&
                               plan.loops[check.loop + 1].depth > loop.depth),
          check.after_pass);
  if (!IsInteger(check.due, 0)) {
    out.Add("if (due) exit.Decide(until, abort, at_cap, $0);",
            check.monitors.empty() ? "false" : "nan_monitor");
    if (!check.monitors.empty())
      out.Add("if (due) exit.Sample($0, sample);", SampleIsDue(*loop.source, iteration));
  }
  if (const int converged = loop.source->converged; plan.homes.contains(converged))
    out.Add("if (exit.stopped()) $0 = exit.converged();",
            printer.Home(converged, /*written=*/true));
  return absl::StrCat("exit.Route(", iteration, ")");
}

void PrintSteering(Printer& printer, int basic_block, Lines& out) {
  if (const std::string steering = Steering(printer, basic_block); !steering.empty())
    out.Add("$0", steering);
}

void PrintGate(Printer& printer, std::string_view skips, int ended_block, Lines& out) {
  const std::string steering = ended_block == kNone ? "" : Steering(printer, ended_block);
  if (steering.empty()) return out.Add("if ($0) return;", skips);
  out.Add("if ($0) {", skips);
  out.Add("if (place.leads()) $0", steering);
  out.Add("return;");
  out.Add("}");
}

}  // namespace reprise
