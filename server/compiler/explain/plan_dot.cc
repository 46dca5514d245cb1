#include "server/compiler/explain/plan_dot.h"

#include <set>

#include "absl/strings/str_replace.h"
#include "server/compiler/explain/stage_text.h"

namespace reprise {
namespace {

std::string DotText(std::string_view text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

class Drawing {
 public:
  Drawing(const Plan& plan, const Sizes& sizes) : plan_(plan), sizes_(sizes) {}

  std::string Run(const std::vector<std::string>& titles) {
    for (int basic_block = 0; basic_block < std::ssize(plan_.basic_blocks); ++basic_block) {
      if (const int loop = plan_.LoopStartingAt(basic_block); loop != kNone)
        absl::StrAppend(&nodes_, "  subgraph cluster_", basic_block, " {\n  label=\"",
                        DotText(titles[loop]), "\";\n");
      AddGroup(basic_block);
      AddStages(plan_.basic_blocks[basic_block]);
      AddExits(plan_.basic_blocks[basic_block]);
      if (plan_.LoopEndingAt(basic_block) != kNone) nodes_ += "  }\n";
    }
    return absl::StrCat("digraph plan {\n  node [shape=box, fontname=monospace];\n", nodes_,
                        "  end [shape=oval];\n", edges_, "}\n");
  }

 private:
  static std::string StageId(int stage) { return absl::StrCat("k", stage); }
  static std::string MemberId(int basic_block, int k) {
    return absl::StrCat("n", basic_block, "_", k);
  }

  void AddNode(std::string_view id, std::string_view title, const std::vector<std::string>& lines) {
    absl::StrAppend(&nodes_, "  ", id, " [label=\"", DotText(title), "\\l");
    for (const std::string& line : lines) absl::StrAppend(&nodes_, DotText(line), "\\l");
    nodes_ += "\"];\n";
  }

  void AddEdge(std::string_view from, std::string_view to, std::string_view label = "") {
    absl::StrAppend(&edges_, "  ", from, " -> ", to,
                    label.empty() ? "" : absl::StrCat(" [label=\" ", label, "\"]"), ";\n");
  }

  void AddGroup(int index) {
    const BasicBlock& basic_block = plan_.basic_blocks[index];
    std::set<int> followed;
    for (int k = 0; k < std::ssize(basic_block.group); ++k) {
      const Member& member = basic_block.group[k];
      AddNode(MemberId(index, k), "node " + Quoted(member.node->path),
              {member.call().callee->Describe()});
      for (int earlier : member.after) AddEdge(MemberId(index, earlier), MemberId(index, k));
      followed.insert(member.after.begin(), member.after.end());
    }
    for (int k = 0; k < std::ssize(basic_block.group); ++k) {
      if (!followed.contains(k)) AddEdge(MemberId(index, k), StageId(basic_block.first_stage));
    }
  }

  void AddStages(const BasicBlock& basic_block) {
    for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage) {
      AddNode(StageId(stage), absl::StrCat(plan_.variant.resident ? "stage " : "kernel ", stage),
              DescribeStage(plan_, stage, sizes_));
      if (stage != basic_block.last_stage) AddEdge(StageId(stage), StageId(stage + 1));
    }
  }

  void AddJump(const BasicBlock& from, int target, std::string_view label) {
    const std::string id = StageId(from.last_stage);
    if (target >= std::ssize(plan_.basic_blocks)) return AddEdge(id, "end", label);
    const BasicBlock& to = plan_.basic_blocks[target];
    if (to.group.empty()) return AddEdge(id, StageId(to.first_stage), label);
    for (int k = 0; k < std::ssize(to.group); ++k) {
      if (to.group[k].after.empty()) AddEdge(id, MemberId(target, k), label);
    }
  }

  void AddExits(const BasicBlock& basic_block) {
    const Exit& exit = basic_block.exit;
    if (exit.check) {
      const PlannedLoop& loop = plan_.loops[exit.check->loop];
      AddJump(basic_block, loop.first, "pass");
      if (!IsInteger(exit.check->due, 0)) AddJump(basic_block, loop.After(*exit.check), "stop");
      return;
    }
    AddJump(basic_block, exit.next, exit.condition ? "then" : "");
    if (exit.condition) AddJump(basic_block, exit.otherwise, "else");
  }

  const Plan& plan_;
  const Sizes& sizes_;
  std::string nodes_;
  std::string edges_;  // kept out of the clusters, which would otherwise claim their ends
};

}  // namespace

std::string DrawPlan(const Plan& plan, const Sizes& sizes, const std::vector<std::string>& titles) {
  return Drawing(plan, sizes).Run(titles);
}

}  // namespace reprise
