#include "server/compiler/explain/stage_text.h"

#include "absl/strings/str_join.h"
#include "server/compiler/ir/plan/text.h"
#include "server/compiler/tune/launch.h"

namespace reprise {
namespace {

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

}  // namespace

std::string Counted(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::vector<std::string> DescribeStage(const Plan& plan, int index, const Sizes& sizes) {
  const Stage& stage = plan.stages[index];
  const BasicBlock& basic_block = plan.basic_blocks[stage.basic_block];
  std::vector<std::string> lines;
  const auto add = [&](const std::string& head, const std::vector<Op>& ops) {
    std::vector<std::string> texts;
    for (const Op& op : ops) {
      const std::string text = op.kind == Op::kReduce
                                   ? absl::StrCat(TraitsOf(op.reducer).spelling, " in ", op.text)
                                   : op.text;
      if (texts.empty() || texts.back() != text) texts.push_back(text);
    }
    if (!texts.empty()) lines.push_back(absl::StrCat(head, ": ", absl::StrJoin(texts, ", ")));
  };
  add("scalars", stage.scalars.steps);
  for (const FusedLoop& fused : stage.fused_loops) {
    const std::string domain =
        absl::StrJoin(fused.domain, ", ", [&](std::string* out, const Range& range) {
          out->append(BoundOf(range) == kNone ? "a range"
                                              : plan.program->dims[BoundOf(range)].text);
        });
    add(fused.ops[0].kind == Op::kPieces ? "over the pieces of long rows"
        : domain.empty()                 ? "one element"
                                         : absl::StrCat("over [", domain, "]"),
        fused.ops);
    if (const std::string shape = TextOf(fused.shape); !shape.empty()) lines.back() += "; " + shape;
    if (fused.ops[0].segments)
      lines.back() += "; " + ChoiceFor(plan, *fused.ops[0].segments, sizes);
  }
  if (index != basic_block.last_stage) return lines;
  std::vector<Op> last_steps = basic_block.exit_scalars.steps;
  if (basic_block.exit.check)
    last_steps.push_back(
        {.text = "check of " + Quoted(plan.loops[basic_block.exit.check->loop].source->name)});
  if (basic_block.exit.condition) last_steps.push_back({.text = "choose a branch"});
  if (basic_block.exit.next <= stage.basic_block)
    last_steps.push_back({.text = "restart the loop"});
  const std::string who = plan.variant.resident ? "every thread" : "one thread";
  add(who, last_steps);
  if (lines.empty()) lines.push_back(who + ": go on");
  return lines;
}

}  // namespace reprise
