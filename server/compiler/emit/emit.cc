#include "server/compiler/emit/emit.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "server/compiler/emit/printer.h"
#include "server/compiler/emit/sweeps.h"
#include "server/compiler/limits.h"
#include "server/compiler/plan/launch.h"

namespace reprise {
namespace {

// 4 KiB, which every GPU accepts.
constexpr size_t kMaxWords = 512;
constexpr int kLongestSample = 2 + kMaxNesting + kMaxMonitors;

std::string Signature(Target target, std::string_view name, size_t words) {
  if (target == Target::kCpu) {
    return absl::Substitute(
        "extern \"C\" REPRISE_KERNEL void $0(const Words<$1>& a, Place place) {\n  Context "
        "c(a.w[0], place);\n",
        name, words);
  }
  return absl::Substitute(
      "extern \"C\" __global__ void __launch_bounds__($2) $0(const Words<$1> a) {\n  Context "
      "c(a.w[0], {});\n",
      name, words, kMaxBlockThreads);
}

class KernelWriter {
 public:
  KernelWriter(const Plan& plan, int stage, Printer& printer)
      : plan_(plan),
        index_(stage),
        stage_(plan.stages[stage]),
        segment_(plan.segments[stage_.segment]),
        printer_(printer) {}

  std::string Body() {
    const bool last = index_ == segment_.last_stage;
    const std::string steer = last ? Steering() : "";
    Line("if (!c.$0($1)) $2", index_ == segment_.first_stage ? "Enter" : "Inside", stage_.segment,
         steer.empty() ? "return;"
                       : absl::StrCat("{\n    if (c.place.leads()) ", steer, "\n    return;\n  }"));
    Define(stage_.scalars);
    for (int id : stage_.spills) Line("if (c.place.leads()) $0 = v$1;", Spill(id), id);
    for (size_t k = 0; k < stage_.sweeps.size(); ++k)
      text_ += PrintSweep(printer_, plan_, stage_.sweeps[k], k);
    if (!last) return text_;
    Line("if (!c.place.leads()) return;");
    OpenCheck(segment_.exit);
    Define(segment_.exit_scalars);
    WriteExit(segment_.exit);
    if (!steer.empty()) Line("$0", steer);
    return text_;
  }

 private:
  template <typename... Args>
  void Line(std::string_view format, const Args&... args) {
    absl::StrAppend(&text_, "  ", absl::Substitute(format, args...), "\n");
  }

  std::string TypeOf(int value) const { return CodeNameOf(plan_.values[value].type); }
  std::string Spill(int value) const {
    return absl::StrCat("c.State<", TypeOf(value), ">(", plan_.values[value].word, ")");
  }
  std::string Counter(int segment) const {
    return segment < std::ssize(plan_.segments) ? absl::StrCat(segment) : "kFinished";
  }

  void Define(const Scalars& scalars) {
    const auto define = [&](int id, const std::string& value) {
      Line("const $0 v$1 = $2;", TypeOf(id), id, value);
    };
    for (int id : scalars.from_home) define(id, printer_.Home(plan_.values[id].symbol));
    for (int id : scalars.from_state) define(id, Spill(id));
    for (const Op& op : scalars.finishes) {
      const std::string partials = printer_.Argument({Word::kPartials, op.result});
      define(op.result,
             absl::Substitute("Finish<$0>($1, $2)", printer_.Reducer(op.reducer, op.value->type),
                              partials,
                              printer_.Argument({Word::kBlocks, plan_.values[op.result].stage})));
    }
    for (const Op& op : scalars.steps) define(op.result, printer_.Print(op.value));
  }

  // The call that sets the conditional node which follows this segment, or which it ends.
  std::string Steering() {
    if (const int next = stage_.segment + 1;
        next < std::ssize(plan_.segments) && plan_.segments[next].external != nullptr) {
      return absl::Substitute("Arm(c, $0, $1, $1);", printer_.Argument({Word::kConditional}), next);
    }
    const int starting = plan_.LoopStartingAt(stage_.segment + 1);
    const int loop = starting != kNone ? starting : plan_.LoopEndingAt(stage_.segment);
    if (loop == kNone) return "";
    return absl::Substitute("$0(c, $1, $2, $3);", starting != kNone ? "Arm" : "Disarm",
                            printer_.Argument({Word::kConditional}), plan_.loops[loop].first,
                            plan_.loops[loop].last);
  }

  void OpenCheck(const Exit& exit) {
    if (!exit.check) return;
    const PlannedLoop& loop = plan_.loops[exit.check->loop];
    Line("Check exit(c, {$0, $1, $2, $3, $4, $5, $6, $7}, $8);", exit.check->loop, loop.record,
         plan_.log_start, std::max(0, plan_.log_words - kLongestSample), loop.first,
         Counter(loop.last + 1), loop.source->until ? "kMaxIterations" : "kCompleted",
         loop.source->may_fail, exit.check->after_pass);
  }

  void WriteExit(const Exit& exit) {
    // In the order of their homes, which does not depend on how the nodes were listed.
    std::multimap<int, int> commits;
    for (const auto& [symbol, value] : exit.commits)
      commits.emplace(plan_.homes.contains(symbol) ? plan_.homes.at(symbol) : 0, symbol);
    for (const auto& [home, symbol] : commits) {
      const std::string value = printer_.Print(exit.commits.at(symbol));
      Line("$0 = $1;", printer_.Home(symbol), value);
    }
    if (exit.check) {
      WriteCheck(*exit.check);
    } else if (exit.condition) {
      Line("Jump(c, $0 ? $1 : $2);", printer_.Print(exit.condition), Counter(exit.next),
           Counter(exit.otherwise));
    } else {
      Line("Jump(c, $0);", Counter(exit.next));
    }
  }

  void WriteCheck(const LoopCheck& check) {
    const std::string iteration = printer_.Print(check.iterations.back());
    if (!IsInteger(check.due, 0)) {
      Line("if ($0) {", printer_.Print(check.due));
      Line("  const bool until = $0;", printer_.Print(check.until));
      Line("  const bool abort = $0;", printer_.Print(check.abort_if));
      Line("  exit.Decide(until, abort, $0);", printer_.Print(check.at_cap));
      if (!check.monitors.empty()) WriteSample(check, iteration);
      Line("}");
    }
    if (const int converged = plan_.loops[check.loop].source->converged;
        plan_.homes.contains(converged)) {
      Line("if (exit.stopped()) $0 = exit.converged();", printer_.Home(converged));
    }
    Line("exit.Route($0);", iteration);
  }

  void WriteSample(const LoopCheck& check, const std::string& iteration) {
    std::set<int64_t> periods;
    for (const Monitor& monitor : plan_.loops[check.loop].source->monitors)
      periods.insert(monitor.every);
    const std::string due = absl::StrJoin(periods, " || ", [&](std::string* out, int64_t period) {
      absl::StrAppend(out, iteration, " % ", period, " == 0");
    });
    std::vector<std::string> words = {absl::StrCat(check.loop)};
    for (const ExprPtr& count : check.iterations)
      words.push_back(absl::StrCat("u64(", printer_.Print(count), ")"));
    for (const ExprPtr& value : check.monitors)
      words.push_back(absl::StrCat("BitCast<u64>(", printer_.Print(value), ")"));
    Line("  const u64 sample[] = {$0};", absl::StrJoin(words, ", "));
    Line("  exit.Sample($0, sample);", periods.contains(1) ? "true" : due);
  }

  const Plan& plan_;
  const int index_;
  const Stage& stage_;
  const Segment& segment_;
  Printer& printer_;
  std::string text_;
};

}  // namespace

std::string KernelName(int stage) { return absl::StrCat("stage", stage); }

absl::StatusOr<Source> Emit(const Plan& plan, Target target, const std::set<int>& wide) {
  Source source;
  source.text = "namespace reprise::kernels {\n\n";
  absl::StrAppend(&source.text, Signature(target, kBeginKernel, 2),
                  "  BeginSlice(c, a.w[1]);\n}\n\n");
  if (target == Target::kCuda)
    absl::StrAppend(&source.text, Signature(target, kEmptyKernel, 2), "}\n\n");
  std::map<int, int> sites;
  for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
    Printer printer(plan, stage, wide, sites);
    const std::string body = KernelWriter(plan, stage, printer).Body();
    if (printer.words().size() > kMaxWords) {
      return Invalid(
          "one statement uses more arrays, sizes and parameters than a kernel's limit of ",
          kMaxWords, "; split it");
    }
    absl::StrAppend(&source.text, Signature(target, KernelName(stage), printer.words().size()),
                    printer.Unpack(), body, "}\n\n");
    source.arguments.push_back(printer.words());
  }
  source.text += "}  // namespace reprise::kernels\n";
  source.sites.resize(sites.size());
  for (const auto& [site, number] : sites) source.sites[number] = site;
  return source;
}

}  // namespace reprise
