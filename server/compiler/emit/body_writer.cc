#include "server/compiler/emit/body_writer.h"

#include "absl/strings/str_join.h"
#include "server/compiler/emit/blocks.h"

namespace reprise {

BodyWriter::BodyWriter(Printer& printer, const FusedLoop& fused) : printer(printer), fused(fused) {
  for (const Range& range : fused.domain) sizes_.push_back(printer.Print(range.end));
}

std::string BodyWriter::Span(int axes) const {
  return axes == 0 ? "1" : absl::StrJoin(std::span(sizes_).first(axes), " * ");
}

void BodyWriter::Unflatten(const std::string& position, int axes, Lines& out) const {
  for (int axis = 0; axis < axes; ++axis) {
    const auto inner = std::span(sizes_).first(axes).subspan(axis + 1);
    out.Add("const i64 i$0 = $1$2$3;", axis, position,
            inner.empty() ? "" : absl::StrCat(" / (", absl::StrJoin(inner, " * "), ")"),
            axis == 0 ? "" : " % " + sizes_[axis]);
  }
}

void BodyWriter::Compute(std::span<const Op> ops, Lines& out) {
  for (const Op& op : ops) {
    if (op.kind == Op::kBlock) {
      PrintBlock(printer, op.value, out);
    } else {
      out.Add("const $0 $1$2 = $3;", CodeNameOf(op.value->type), op.kind == Op::kMap ? "v" : "t",
              op.result, printer.Print(op.value));
    }
  }
}

Lines BodyWriter::Element(std::span<const Op> ops) {
  Lines out;
  printer.SetDomain(fused.domain);
  Compute(ops, out);
  if (!fused.folds.empty()) out.Add("if (!team.Commits()) return;");
  for (const Op& op : ops) {
    if (op.target) out.Add("$0", printer.Store(*op.target, absl::StrCat("v", op.result)));
    if (op.kind != Op::kReduce) continue;
    out.Add("r$0.Add(team, t$0, $1);", op.result,
            TraitsOf(op.reducer).gives_position ? printer.Print(Variable(0)) : "0");
  }
  used_axes_ = printer.used_axes();
  printer.SetDomain({});
  return out;
}

}  // namespace reprise
