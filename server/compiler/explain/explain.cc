#include "server/compiler/explain/explain.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "server/compiler/explain/plan_dot.h"
#include "server/compiler/explain/stage_text.h"
#include "server/compiler/ir/plan/conditionals.h"
#include "server/compiler/passes/stages/barriers.h"
#include "server/compiler/passes/stages/groups.h"
#include "server/compiler/tune/cost.h"
#include "server/compiler/tune/traffic.h"

namespace reprise {
namespace {

using Json = nlohmann::ordered_json;

const char* TextOf(LoopMode mode) {
  return mode == LoopMode::kResident ? "resident" : mode == LoopMode::kWhile ? "while" : "host";
}

const char* TextOf(Layout layout) {
  switch (layout) {
    case Layout::kRows:
      return "rows";
    case Layout::kSplitRows:
      return "split rows";
    case Layout::kDiagonals:
      return "sliced diagonals";
    case Layout::kShortEll:
      return "sliced ELL, 16-bit";
    case Layout::kEll:
      return "sliced ELL, 32-bit";
  }
  return "";
}

class Explainer {
 public:
  Explainer(const Choice& choice, const Sizes& sizes, const DeviceLimits& limits)
      : choice_(choice), plan_(*choice.plan), sizes_(sizes), limits_(limits) {}

  Explanation Run(std::string_view backend) {
    json_ = {{"name", plan_.program->name},
             {"backend", backend},
             {"kernels", Json::array()},
             {"loops", Json::array()}};
    out_.text = absl::StrCat("graph ", Quoted(plan_.program->name), " on ", backend, ": ",
                             Counted(plan_.units.size(), "kernel"), "\n");
    AddShape();
    AddChoices();
    for (int basic_block = 0; basic_block < std::ssize(plan_.basic_blocks); ++basic_block) {
      OpenRegion(plan_.basic_blocks[basic_block]);
      if (const int loop = plan_.LoopStartingAt(basic_block); loop != kNone)
        OpenLoop(plan_.loops[loop]);
      for (int stage = plan_.basic_blocks[basic_block].first_stage;
           stage <= plan_.basic_blocks[basic_block].last_stage; ++stage)
        AddKernel(stage);
      if (plan_.LoopEndingAt(basic_block) != kNone) indent_.resize(indent_.size() - 2);
    }
    out_.dot = DrawPlan(plan_, sizes_, titles_);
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
  std::string Name(int symbol) const {
    const Symbol& named = plan_.symbols[symbol];
    if (named.role != Symbol::kPart) return named.name;
    return plan_.symbols[named.matrix].name + (named.part == Part::kOffsets ? "" : ".T");
  }

  void AddChoices() {
    json_["estimates"] = json_["layouts"] = Json::object();
    json_["swaps"] = json_["regions"] = Json::array();
    if (!sizes_.known()) out_.text += "with all inputs given, `auto` and the layouts may differ\n";
    if (!choice_.too_large.empty()) {
      absl::StrAppend(&out_.text, "`auto` does not consider `resident`: the graph has ",
                      choice_.too_large, "\n");
      json_["too_large_for_resident"] = choice_.too_large;
    }
    if (!choice_.estimates.empty()) out_.text += "the model's microseconds a pass:\n";
    for (const auto& [way, microseconds] : choice_.estimates) {
      absl::StrAppendFormat(&out_.text, "  %s: %.1f\n", way, microseconds);
      json_["estimates"][way] = microseconds;
    }
    for (const auto& [offsets, layout] : plan_.variant.layouts) {
      absl::StrAppend(&out_.text, Name(offsets), " is repacked: ", TextOf(layout), "\n");
      json_["layouts"][Name(offsets)] = TextOf(layout);
    }
    for (const auto& [array, swap] : plan_.swaps) {
      if (array > swap.partner) continue;
      absl::StrAppend(&out_.text, Name(array), " and ", Name(swap.partner),
                      " swap instead of copying\n");
      json_["swaps"].push_back(Json::array({Name(array), Name(swap.partner)}));
    }
  }

  void OpenRegion(const BasicBlock& basic_block) {
    const int unit = plan_.UnitOf(basic_block.first_stage);
    if (!plan_.variant.resident || plan_.units[unit].first_stage != basic_block.first_stage) return;
    absl::StrAppend(&out_.text, indent_, "resident kernel ", unit);
    Json& region = json_["regions"].emplace_back(Json::object());
    region["stages"] = plan_.units[unit].last_stage - basic_block.first_stage + 1;
    if (sizes_.known() && limits_.gpu()) {
      const Launch launch = PlanRegionLaunch(plan_, plan_.units[unit], sizes_, limits_);
      absl::StrAppend(&out_.text, ", ", Counted(launch.blocks, "block"), " of ",
                      Counted(launch.threads, "thread"));
      region["blocks"] = launch.blocks;
      region["threads"] = launch.threads;
    }
    out_.text += ":\n";
  }

  void OpenLoop(const PlannedLoop& loop) {
    const int first = plan_.basic_blocks[loop.first].first_stage;
    const int last = plan_.basic_blocks[loop.last].last_stage;
    const Traffic traffic = CountTraffic(plan_, first, last, sizes_);
    const LoopMode mode = choice_.ModeOf(loop);
    const int unroll = mode == LoopMode::kWhile ? loop.unroll : 1;
    const int kernels = plan_.UnitOf(last) - plan_.UnitOf(first) + 1;
    const int barriers = loop.resident ? CountBarriers(plan_, first, last) : kernels;
    std::vector<std::string> kept;
    for (size_t k = 0; limits_.gpu() && k < loop.kept.size(); ++k)
      kept.push_back(Name(loop.kept[k]));
    const std::string title = absl::StrCat(
        "loop ", Quoted(loop.source->name), ": ", TextOf(mode), " mode, ",
        unroll > 1 ? absl::StrCat("unrolled ", unroll, " times, ") : "",
        Counted(barriers, loop.resident ? "barrier" : "kernel"), " and ", traffic.formula,
        traffic.bytes ? absl::StrCat(" = ", *traffic.bytes) : "", " bytes a pass",
        kept.empty() ? "" : "; in shared memory if they fit: ", absl::StrJoin(kept, ", "));
    absl::StrAppend(&out_.text, indent_, title, "\n");
    titles_.push_back(title);
    json_["loops"].push_back({{"name", loop.source->name},
                              {"mode", TextOf(mode)},
                              {"unroll", unroll},
                              {"kernels", kernels},
                              {"barriers", barriers},
                              {"kept", kept},
                              {"bytes_formula", traffic.formula},
                              {"bytes", traffic.bytes ? Json(*traffic.bytes) : Json()}});
    indent_ += "  ";
  }

  void AddKernel(int stage) {
    const BasicBlock& basic_block = plan_.basic_blocks[plan_.stages[stage].basic_block];
    std::vector<std::string> lines;
    for (size_t k = 0; stage == basic_block.first_stage && k < basic_block.group.size(); ++k)
      lines.push_back(LineOf(basic_block.group, basic_block.group[k]));
    std::ranges::move(DescribeStage(plan_, stage, sizes_), std::back_inserter(lines));
    absl::StrAppend(&out_.text, indent_, plan_.variant.resident ? "stage " : "kernel ", stage,
                    "\n");
    for (const std::string& line : lines) absl::StrAppend(&out_.text, indent_, "  ", line, "\n");
    json_["kernels"].push_back(lines);
  }

  std::string LineOf(const std::vector<Member>& group, const Member& member) const {
    if (group.size() == 1) return "first, by itself: " + member.call().callee->Describe();
    const auto name = [&](std::string* out, int k) { out->append(Quoted(group[k].node->path)); };
    return absl::StrCat(
        "first, node ", Quoted(member.node->path), member.after.empty() ? "" : " after ",
        absl::StrJoin(member.after, ", ", name), ": ", member.call().callee->Describe());
  }

  void AddShape() {
    const int conditionals = choice_.device_loops ? CountConditionals(plan_) : 0;
    int width = 1;
    for (const BasicBlock& basic_block : plan_.basic_blocks)
      width = std::max(width, limits_.gpu() ? WidthOf(basic_block.group) : 1);
    json_["conditional_nodes"] = conditionals;
    json_["width"] = width;
    if (limits_.gpu())
      absl::StrAppend(&out_.text, Counted(conditionals, "conditional node"), ", and at most ",
                      Counted(width, "node"), " at once\n");
  }

  const Choice& choice_;
  const Plan& plan_;
  const Sizes& sizes_;
  const DeviceLimits& limits_;
  Explanation out_;
  Json json_;
  std::string indent_;
  std::vector<std::string> titles_;  // of the loops
};

}  // namespace

Explanation Explain(const Choice& choice, const Sizes& sizes, std::string_view backend,
                    const DeviceLimits& limits) {
  return Explainer(choice, sizes, limits).Run(backend);
}

}  // namespace reprise
