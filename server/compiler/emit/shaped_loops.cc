#include "server/compiler/emit/shaped_loops.h"

#include <algorithm>

namespace reprise {
namespace {

// The parameters and the inside of a function of a cell.
void PrintCell(BodyWriter& body, std::string_view opening, std::span<const Op> ops, Lines& out) {
  out.Add("$0[&](i64 e, i64 row, i64 i$1, auto team) {", opening, body.rank() - 1);
  body.Unflatten("row", body.rank() - 1, out);
  out.Add(body.Element(ops));
}

// Whether the steps of a product, rather than `axis`, go through the factor's memory in order.
bool GoesBySteps(const ExprPtr& factor, int step, int axis) {
  int lead = 0;
  Visit(factor, [&](const ExprPtr& e) {
    if (e->kind == Expr::kLoad) lead += IsStrided(*e, axis) - IsStrided(*e, step);
  });
  return lead > 0;
}

bool HasUnknownFolds(const Printer& printer, const ExprPtr& expr) {
  if (expr->reduces()) return !printer.known.contains(expr.get());
  return std::ranges::any_of(expr->args,
                             [&](const ExprPtr& e) { return HasUnknownFolds(printer, e); });
}

}  // namespace

bool NeedsStrips(const FusedLoop& fused) {
  return std::ranges::count(fused.ops, Op::kReduce, &Op::kind) > 0;
}

void PrintShaped(BodyWriter& body, const Interior& interior, Lines& out) {
  Printer& printer = body.printer;
  const int last = body.rank() - 1;
  out.Add("ForEachCell<$0>(c, $1, $2, [&](i64 row, Span& span) {",
          printer.target() == Target::kCuda ? interior.rows : NeedsStrips(body.fused),
          body.Span(last), body.Size(last));
  body.Unflatten("row", last, out);
  printer.SetDomain(body.fused.domain);
  for (const Interior::Bound& bound : interior.bounds) {
    const std::string value = printer.Print(bound.value);
    out.Add(bound.along_row ? bound.below ? "span.Below($0, $1);" : "span.From($0, $1);"
            : bound.below   ? "span.Require($0 < $1);"
                            : "span.Require($0 >= $1);",
            value, printer.Print(bound.limit));
  }
  PrintCell(body, "}, ", interior.ops, out);
  PrintCell(body, "}, ", body.fused.ops, out);
  out.Add("});");
}

void PrintShaped(BodyWriter& body, const Products& products, Lines& out) {
  Printer& printer = body.printer;
  const int column = body.rank() - 1;
  const int row = column - 1;
  out.Add("ForEachTile(c, $0, $1, $2, [&](i64 batch, const Tile& tile) {", body.Span(row),
          body.Size(row), body.Size(column));
  body.Unflatten("batch", row, out);
  printer.SetDomain(body.fused.domain);
  for (const auto& [fold, factors, end] : products.products) {
    const Range& range = fold->ranges[0];
    const size_t number = printer.known.size();
    const std::string step = printer.Print(Variable(range.variable));
    const std::string begin = printer.Print(range.begin);
    out.Add("const auto m$0 = MultiplyTile<$1, $2>(c, tile, $0, $3, $4,", number,
            GoesBySteps(factors.left, range.variable, row),
            GoesBySteps(factors.right, range.variable, column), begin, printer.Print(end));
    out.Add("    [&](i64 i$0, i64 $1) { return $2; },", row, step, printer.Print(factors.left));
    out.Add("    [&](i64 $1, i64 i$0) { return $2; });", column, step,
            printer.Print(factors.right));
    printer.known[fold.get()] = absl::StrCat("m", number, "[at]");
  }
  const bool alone = std::ranges::any_of(
      body.fused.ops, [&](const Op& op) { return HasUnknownFolds(printer, op.value); });
  out.Add("ForEachInTile<$0>(tile, [&](i64 e, i64 i$1, i64 i$2, auto at, auto team) {", alone, row,
          column);
  out.Add(body.Element());
  printer.known.clear();
  out.Add("});");
  out.Add("});");
}

void PrintShaped(BodyWriter& body, const ShortRows&, Lines& out) {
  const int last = body.rank() - 1;
  PrintCell(body, absl::Substitute("ForEachShortRow<$0>(c, $1, ", body.Size(last), body.Span(last)),
            body.fused.ops, out);
  out.Add("});");
}

}  // namespace reprise
