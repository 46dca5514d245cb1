#include "server/compiler/ir/element/text.h"

#include <set>

#include "absl/strings/str_join.h"
#include "server/base/status.h"
#include "server/compiler/ir/element/access.h"

namespace reprise {

std::string ElementWriter::RangesText(const std::vector<Range>& ranges) {
  return absl::StrJoin(ranges, ", ", [this](std::string* out, const Range& range) {
    const std::string variable = VariableText(range.variable);
    const std::string begin = ExprText(range.begin);
    absl::StrAppend(out, variable, " in ", begin, "..", ExprText(range.end));
  });
}

std::string ElementWriter::LoopText(const std::vector<Range>& domain, const ExprPtr& guard) {
  const std::string ranges = domain.empty() ? "once" : "for " + RangesText(domain);
  return guard ? absl::StrCat(ranges, " if ", ExprText(guard)) : ranges;
}

std::string ElementWriter::ExprText(const ExprPtr& expr) {
  Budget::Spend(10);
  const Expr& e = *expr;
  std::vector<std::string> args;
  args.reserve(e.args.size());
  for (const ExprPtr& arg : e.args) args.push_back(ExprText(arg));
  switch (e.kind) {
    case Expr::kConstant:
      return ConstantText(e.bits, e.type);
    case Expr::kHost:
    case Expr::kScalar:
      return SymbolText(e.id);
    case Expr::kDim:
      return program_.dims[e.id].expr->args.empty() ? DimText(e.id) : "(" + DimText(e.id) + ")";
    case Expr::kLength:
      return args[0];
    case Expr::kVariable:
      return VariableText(e.id);
    case Expr::kValue:
      return absl::StrCat("v", e.id);
    case Expr::kLoad:
      return absl::StrCat(SymbolText(e.id), "[", absl::StrJoin(args, ", "), "]");
    case Expr::kIndex:
      return CheckedText(e.site, args[0]);
    case Expr::kCast:
      return CastText(e.type, e.site, args[0]);
    case Expr::kCall:
      return CallText(e.function, args);
    case Expr::kSelect:
      return absl::StrCat("select(", absl::StrJoin(args, ", "), ")");
    case Expr::kReduce:
    case Expr::kRowSum:
      return absl::StrCat(e.kind == Expr::kRowSum ? "row_sum" : TraitsOf(e.reducer).spelling,
                          args.size() > 1 ? "<" + SymbolText(e.args[1]->id) + ">" : "", "(",
                          args[0], " for ", RangesText(e.ranges), ")");
    default:
      return "?";
  }
}

void ElementWriter::WriteStep(const Expr& step) {
  const std::vector<ExprPtr>& args = step.args;
  if (step.kind == Expr::kSequence) {
    for (const ExprPtr& inner : args) WriteStep(*inner);
  } else if (step.kind == Expr::kIf) {
    Indented("if " + ExprText(args[0]), [&] { WriteStep(*args[1]); });
    if (!args[2]->args.empty()) Indented("else", [&] { WriteStep(*args[2]); });
  } else if (step.kind == Expr::kFor) {
    Indented("for " + RangesText(step.ranges), [&] { WriteStep(*args[0]); });
  } else if (step.kind == Expr::kBreak) {
    Line("break");
  } else if (step.kind == Expr::kJump) {
    Line("goto " + VariableText(step.id));
  } else if (step.kind == Expr::kLabel) {
    Line(VariableText(step.id) + ":");
  } else {
    const std::string target = step.kind == Expr::kSet ? VariableText(step.id) : ExprText(args[0]);
    Line(absl::StrCat(target, " ",
                      step.kind == Expr::kAccumulate ? TraitsOf(step.function).spelling : "", "= ",
                      ExprText(args.back())));
  }
}

void ElementWriter::WriteOp(const Op& op, bool fused) {
  ForgetVariables();
  if (op.kind == Op::kBlock) return WriteStep(*op.value);
  std::string line = op.target ? ExprText(op.target) + " = " : "";
  const std::string value = ExprText(op.value);
  const std::string result = absl::StrCat("v", op.result, " = ");
  const std::string_view scanned = TraitsOf(op.prefixes.reducer).spelling;
  switch (op.kind) {
    case Op::kReduce:
      return Line(absl::StrCat(result, TraitsOf(op.reducer).spelling, " of ", value));
    case Op::kTotals:
      return Line(absl::StrCat(result, scanned, " by chunks of ", value));
    case Op::kScan:
      return Line(absl::StrCat(line, op.prefixes.exclusive ? "exclusive " : "", scanned,
                               " scan of ", value, " from v", op.totals));
    case Op::kRepack:
      return Line(absl::StrCat(line, "row groups of ", value));
    case Op::kPieces:
      return Line(absl::StrCat(line, "sums by pieces of ", value));
    default:
      return Line(absl::StrCat(line, fused || !op.target ? result : "", value));
  }
}

void ElementWriter::WriteCalls(const BlockFrame& basic_block) {
  const std::vector<Member>& group = basic_block.group;
  const auto path = [&](std::string* out, int k) { out->append(Quoted(group[k].node->path)); };
  for (const Member& member : group) {
    Line(absl::StrCat("call ", member.call().callee->Name(), " ", Quoted(member.node->path),
                      member.after.empty() ? "" : " after ",
                      absl::StrJoin(member.after, ", ", path)));
  }
}

void ElementWriter::WriteHome(int value, int symbol) {
  Line(absl::StrCat("v", value, " = ", SymbolText(symbol)));
}

void ElementWriter::WriteExit(const Exit& exit, const LoopBlocks* loop) {
  for (const auto& [symbol, value] : exit.commits)
    Line(absl::StrCat("commit ", SymbolText(symbol), " = ", ExprText(value)));
  if (const std::optional<LoopCheck>& check = exit.check) {
    Line(absl::StrCat("check ", Quoted(loop->source->name), " if ", ExprText(check->due), " until ",
                      ExprText(check->until), " abort_if ", ExprText(check->abort_if), " at_cap ",
                      ExprText(check->at_cap), " goto ", loop->first, " else ",
                      loop->After(*check)));
  } else if (exit.condition) {
    Line(absl::StrCat("if ", ExprText(exit.condition), " goto ", exit.next, " else ",
                      exit.otherwise));
  } else {
    Line(absl::StrCat("goto ", exit.next));
  }
}

std::string TextOf(const Lowered& lowered) {
  ElementWriter out(lowered);
  for (const auto& [array, swap] : lowered.swaps) {
    if (array < swap.partner) out.Line("swap " + out.SymbolsText({array, swap.partner}));
  }
  for (size_t index = 0; index < lowered.basic_blocks.size(); ++index) {
    const LoweredBlock& basic_block = lowered.basic_blocks[index];
    std::set<int> homes;
    const auto note = [&](const ExprPtr& e) {
      if (e->kind == Expr::kValue && lowered.values[e->id].symbol != kNone) homes.insert(e->id);
    };
    for (const Op& op : basic_block.ops) VisitOperands(op, note);
    VisitOperands(basic_block.exit, note);
    out.Indented(absl::StrCat("basic block ", index), [&] {
      out.WriteCalls(basic_block);
      for (int value : homes) out.WriteHome(value, lowered.values[value].symbol);
      for (const Op& op : basic_block.ops) {
        if (op.kind == Op::kStep) {
          out.WriteOp(op);
        } else {
          out.Indented(out.LoopText(op.domain, op.guard), [&] { out.WriteOp(op); });
        }
      }
      const std::optional<LoopCheck>& check = basic_block.exit.check;
      out.WriteExit(basic_block.exit, check ? &lowered.loops[check->loop] : nullptr);
    });
  }
  return out.text();
}

}  // namespace reprise
