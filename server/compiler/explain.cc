#include "server/compiler/explain.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "server/compiler/plan/launch.h"
#include "server/compiler/plan/traffic.h"

namespace reprise {
namespace {

using Json = nlohmann::ordered_json;

std::string Count(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string DotText(std::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

std::string ChoiceFor(const Plan& plan, const Segments& segments, const Sizes& sizes) {
  const std::optional<int64_t> longest =
      segments.longest ? EvaluateOnHost(segments.longest, sizes.values) : std::nullopt;
  if (!longest)
    return segments.longest
               ? "on a GPU, threads by the guarantee"
               : "on a GPU, threads by the mean length, and a block for each long segment";
  const int lanes =
      LanesForSegments(*longest, SizeOf(plan.symbols[segments.input].type), kMaxBlockThreads);
  const std::string team = lanes == 1                  ? "a thread"
                           : lanes == kMaxBlockThreads ? "a block"
                                                       : absl::StrCat(lanes, " lanes of a warp");
  return absl::StrCat("max_segment_size is ", *longest, ", so on a GPU ", team, " per segment");
}

std::string Describe(const Plan& plan, const External& external) {
  if (const auto* kernel = std::get_if<Kernel>(&external.what))
    return absl::StrCat("launch ", Quoted(kernel->entry), " of module ", Quoted(kernel->module));
  const auto name = [&](std::string* out, int symbol) { out->append(plan.symbols[symbol].name); };
  const Sort& sort = std::get<Sort>(external.what);
  return absl::StrCat("radix sort of ", absl::StrJoin(external.writes, ", ", name), " by ",
                      Count(sort.end_bit - sort.begin_bit, "bit"), " of ",
                      Count(sort.keys.size(), "key"));
}

// One line for each loop of a kernel, and one for its scalars.
std::vector<std::string> Contents(const Plan& plan, int index, const Sizes& sizes) {
  const Stage& stage = plan.stages[index];
  const Segment& segment = plan.segments[stage.segment];
  std::vector<std::string> lines;
  const auto add = [&](const std::string& head, const std::vector<Op>& ops) {
    std::vector<std::string> texts;
    for (const Op& op : ops) {
      const std::string text =
          op.kind == Op::kReduce ? absl::StrCat(absl::AsciiStrToLower(op.reducer), " in ", op.text)
                                 : op.text;
      if (texts.empty() || texts.back() != text) texts.push_back(text);
    }
    if (!texts.empty()) lines.push_back(absl::StrCat(head, ": ", absl::StrJoin(texts, ", ")));
  };
  if (index == segment.first_stage && segment.external != nullptr)
    lines.push_back("first, by itself: " + Describe(plan, *segment.external));
  add("scalars", stage.scalars.steps);
  for (const Sweep& sweep : stage.sweeps) {
    const std::string domain =
        absl::StrJoin(sweep.domain, ", ", [&](std::string* out, const Range& range) {
          out->append(DimOf(range) == kNone ? "a range" : plan.program->dims[DimOf(range)].text);
        });
    add(domain.empty() ? "one element" : absl::StrCat("over [", domain, "]"), sweep.ops);
    if (sweep.ops[0].segments)
      lines.back() += "; " + ChoiceFor(plan, *sweep.ops[0].segments, sizes);
  }
  if (index != segment.last_stage) return lines;
  std::vector<Op> last_steps = segment.exit_scalars.steps;
  if (segment.exit.check)
    last_steps.push_back(
        {.text = "check of " + Quoted(plan.loops[segment.exit.check->loop].source->name)});
  if (segment.exit.condition) last_steps.push_back({.text = "choose a branch"});
  add("one thread", last_steps);
  if (lines.empty()) lines.emplace_back("one thread: go on");
  return lines;
}

class Explainer {
 public:
  Explainer(const Plan& plan, const Sizes& sizes, std::string_view mode)
      : plan_(plan), sizes_(sizes), mode_(mode) {}

  Explanation Run(std::string_view backend) {
    json_ = {{"name", plan_.program->name},
             {"backend", backend},
             {"kernels", Json::array()},
             {"loops", Json::array()}};
    out_.text = absl::StrCat("graph ", Quoted(plan_.program->name), " on ", backend, ": ",
                             Count(plan_.stages.size(), "kernel"), "\n");
    out_.dot = "digraph plan {\n  node [shape=box, fontname=monospace];\n";
    for (int segment = 0; segment < std::ssize(plan_.segments); ++segment) {
      if (const int loop = plan_.LoopStartingAt(segment); loop != kNone)
        OpenLoop(plan_.loops[loop]);
      for (int stage = plan_.segments[segment].first_stage;
           stage <= plan_.segments[segment].last_stage; ++stage)
        AddKernel(stage);
      AddExits(plan_.segments[segment]);
      if (plan_.LoopEndingAt(segment) == kNone) continue;
      indent_.resize(indent_.size() - 2);
      out_.dot += "  }\n";
    }
    absl::StrAppend(&out_.dot, "  end [shape=oval];\n", edges_, "}\n");
    std::vector<std::string> stored;
    for (const auto& [symbol, owner] : plan_.storage) {
      if (symbol == owner) stored.push_back(plan_.symbols[symbol].name);
    }
    json_["temporaries_in_memory"] = stored;
    absl::StrAppend(&out_.text, "temporary arrays in memory: ",
                    stored.empty() ? "none" : absl::StrJoin(stored, ", "), "\n");
    out_.json = json_.dump(-1, ' ', false, Json::error_handler_t::replace);
    return out_;
  }

 private:
  void OpenLoop(const PlannedLoop& loop) {
    const int first = plan_.segments[loop.first].first_stage;
    const int last = plan_.segments[loop.last].last_stage;
    const Traffic traffic = CountTraffic(plan_, first, last, sizes_);
    const int unroll = mode_ == "while" ? loop.unroll : 1;
    const std::string title =
        absl::StrCat("loop ", Quoted(loop.source->name), ": ", mode_, " mode, ",
                     unroll > 1 ? absl::StrCat("unrolled ", unroll, " times, ") : "",
                     Count(last - first + 1, "kernel"), " and ", traffic.formula,
                     traffic.bytes ? absl::StrCat(" = ", *traffic.bytes) : "", " bytes a pass");
    absl::StrAppend(&out_.text, indent_, title, "\n");
    absl::StrAppend(&out_.dot, "  subgraph cluster_", loop.first, " {\n  label=\"", DotText(title),
                    "\";\n");
    json_["loops"].push_back({{"name", loop.source->name},
                              {"mode", mode_},
                              {"unroll", unroll},
                              {"kernels", last - first + 1},
                              {"bytes_formula", traffic.formula},
                              {"bytes", traffic.bytes ? Json(*traffic.bytes) : Json()}});
    indent_ += "  ";
  }

  void AddKernel(int stage) {
    const std::vector<std::string> lines = Contents(plan_, stage, sizes_);
    absl::StrAppend(&out_.text, indent_, "kernel ", stage, "\n");
    absl::StrAppend(&out_.dot, "  k", stage, " [label=\"kernel ", stage, "\\l");
    for (const std::string& line : lines) {
      absl::StrAppend(&out_.text, indent_, "  ", line, "\n");
      absl::StrAppend(&out_.dot, DotText(line), "\\l");
    }
    out_.dot += "\"];\n";
    json_["kernels"].push_back(lines);
    if (stage != plan_.segments[plan_.stages[stage].segment].last_stage)
      absl::StrAppend(&edges_, "  k", stage, " -> k", stage + 1, ";\n");
  }

  void AddExits(const Segment& segment) {
    const auto edge = [&](int target, std::string_view label) {
      absl::StrAppend(&edges_, "  k", segment.last_stage, " -> ",
                      target < std::ssize(plan_.segments)
                          ? absl::StrCat("k", plan_.segments[target].first_stage)
                          : "end",
                      " [label=\"", label, "\"];\n");
    };
    const Exit& exit = segment.exit;
    if (exit.check) {
      edge(plan_.loops[exit.check->loop].first, " pass");
      if (!IsInteger(exit.check->due, 0)) edge(plan_.loops[exit.check->loop].last + 1, " stop");
      return;
    }
    edge(exit.next, exit.condition ? " then" : "");
    if (exit.condition) edge(exit.otherwise, " else");
  }

  const Plan& plan_;
  const Sizes& sizes_;
  const std::string_view mode_;
  Explanation out_;
  Json json_;
  std::string indent_;
  std::string edges_;  // kept out of the clusters, which would otherwise claim their ends
};

}  // namespace

Explanation Explain(const Plan& plan, const Sizes& sizes, std::string_view backend,
                    std::string_view mode) {
  return Explainer(plan, sizes, mode).Run(backend);
}

}  // namespace reprise
