#include "server/compiler/emit/sweeps.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "server/compiler/emit/blocks.h"

namespace reprise {
namespace {

std::string Product(std::span<const std::string> sizes) {
  return sizes.empty() ? "1" : absl::StrJoin(sizes, " * ");
}

// Defines the axis variables for `sizes` from their row-major position.
std::string Unflatten(const std::string& position, std::span<const std::string> sizes) {
  std::string text;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto inner = sizes.subspan(axis + 1);
    absl::StrAppend(&text, "    const i64 i", axis, " = ", position,
                    inner.empty() ? "" : absl::StrCat(" / (", Product(inner), ")"),
                    axis == 0 ? "" : " % " + sizes[axis], ";\n");
  }
  return text;
}

// All of an element is computed before any of it is stored.
std::string PrintElement(Printer& printer, const Sweep& sweep) {
  if (sweep.ops[0].kind == Op::kBlock) return PrintBlock(printer, sweep.ops[0].value);
  std::string computing;
  std::string storing;
  for (const Op& op : sweep.ops) {
    const std::string result = absl::StrCat(op.kind == Op::kMap ? "v" : "t", op.result);
    absl::SubstituteAndAppend(&computing, "    const $0 $1 = $2;\n", CodeNameOf(op.value->type),
                              result, printer.Print(op.value));
    if (op.target) absl::StrAppend(&storing, "    ", printer.Store(*op.target, result), "\n");
    if (op.kind != Op::kReduce) continue;
    const std::string at = op.reducer.starts_with("Arg") ? printer.Print(Variable(0)) : "0";
    absl::SubstituteAndAppend(&storing, "    r$0.Add(team, t$0, $1);\n", op.result, at);
  }
  return absl::StrCat(computing, sweep.folds.empty() ? "" : "    if (!team.Commits()) return;\n",
                      storing);
}

std::string PrintScan(Printer& printer, const Plan& plan, const Op& op) {
  const std::string reducer = printer.Reducer(op.scan.reducer, op.value->type);
  const std::string count = printer.Print(op.domain[0].end);
  const int totals = op.kind == Op::kTotals ? op.result : op.totals;
  const std::string memory = printer.Argument({Word::kPartials, totals});
  printer.SetDomain(op.domain);
  const std::string term = absl::StrCat("[&](i64 e) { return ", printer.Print(op.value), "; }");
  std::string text =
      absl::Substitute("  ScanTotals<$0>(c, $1, $2, $3);\n", reducer, count, memory, term);
  if (op.kind == Op::kScan) {
    const std::string chunks = printer.Argument({Word::kBlocks, plan.values[totals].stage});
    const std::string store = printer.Store(*op.target, printer.Print(op.scan.stored));
    text = absl::Substitute("  Scan<$0, $1>(c, $2, $3, $4, $5, [&](i64 e, auto $6) { $7 });\n",
                            reducer, op.scan.exclusive, count, memory, chunks, term,
                            printer.Print(Variable(1)), store);
  }
  printer.SetDomain({});
  return text;
}

// Whether the sweep goes through an array in memory, which then bounds its length.
bool IsBounded(const Sweep& sweep) {
  const auto is_axis = [&](const ExprPtr& index) {
    return index->kind == Expr::kVariable && index->id < std::ssize(sweep.domain);
  };
  bool bounded = sweep.domain.empty() || sweep.rows != kNone;
  const auto look = [&](const ExprPtr& e) {
    bounded |= e->kind == Expr::kLoad && e->free.size() == sweep.domain.size() &&
               std::ranges::all_of(e->args, [&](const ExprPtr& index) {
                 return is_axis(index) || index->free.empty();
               });
  };
  for (const Op& op : sweep.ops) {
    Visit(op.value, look);
    if (op.target) look(op.target);
  }
  return bounded && std::ranges::all_of(sweep.domain,
                                        [](const Range& range) { return DimOf(range) != kNone; });
}

std::string PrintLoop(Printer& printer, const Sweep& sweep, int index) {
  const bool bounded = IsBounded(sweep);
  std::vector<std::string> sizes(sweep.domain.size());
  std::ranges::transform(sweep.domain, sizes.begin(),
                         [&](const Range& range) { return printer.Print(range.end); });
  const std::string begin = bounded ? "" : printer.Print(sweep.domain[0].begin);
  printer.SetDomain(sweep.domain);
  const std::string element = PrintElement(printer, sweep);
  const bool axes = printer.used_axes();
  printer.SetDomain({});

  const std::string lanes = sweep.folds.empty() ? "" : printer.Argument({Word::kLanes, index});
  if (!bounded) {
    // Only a domain of one axis can start anywhere but at 0.
    std::string count = absl::StrCat("Length(first", index, ", ", sizes[0], ")");
    for (size_t axis = 1; axis < sizes.size(); ++axis)
      count = absl::StrCat("Area(", count, ", ", sizes[axis], ")");
    return absl::Substitute(
        "  const i64 first$0 = $1;\n  ForEach$2<true>(c, $3, $4[&](i64 e, auto team) {\n$5$6  "
        "});\n",
        index, begin, sweep.folds.empty() ? "Item" : "Team", count,
        sweep.folds.empty() ? "" : lanes + ", ",
        Unflatten(absl::StrCat("Add(first", index, ", e)"), sizes), element);
  }
  if (sweep.folds.empty() && axes && sizes.size() > 1) {
    const auto outer = std::span(sizes).first(sizes.size() - 1);
    return absl::Substitute(
        "  ForEachCell(c, $0, $1, [&](i64 e, i64 row, i64 i$2, auto team) {\n$3$4  });\n",
        Product(outer), sizes.back(), outer.size(), Unflatten("row", outer), element);
  }
  std::string call = absl::StrCat("ForEach(c, ", Product(sizes));
  if (const Op& op = sweep.ops[0]; op.kind == Op::kBlock) {
    call = absl::StrCat("ForEachItem<false>(c, ", sizes[0]);
  } else if (op.segments && !op.segments->longest) {
    call = absl::StrCat("ForEachSegment(c, ", sizes[0], ", ", lanes, ", ",
                        printer.Argument({Word::kArray, op.segments->offsets}));
  } else if (sweep.rows != kNone) {
    call = absl::StrCat("ForEachRow(c, ", sizes[0], ", ", lanes, ", Rows<",
                        printer.StoredType(sweep.rows), ">{");
    for (Word::Kind kind :
         {Word::kArray, Word::kLongRows, Word::kLongCount, Word::kLongThreshold}) {
      absl::StrAppend(&call, printer.Argument({kind, sweep.rows}),
                      kind == Word::kLongThreshold ? "}" : ", ");
    }
  } else if (!sweep.folds.empty()) {
    call = absl::StrCat("ForEachTeam<false>(c, ", Product(sizes), ", ", lanes);
  }
  return absl::StrCat("  ", call, ", [&](i64 e, auto team) {\n", axes ? Unflatten("e", sizes) : "",
                      element, "  });\n");
}

}  // namespace

std::string PrintSweep(Printer& printer, const Plan& plan, const Sweep& sweep, int index) {
  if (sweep.ops[0].kind == Op::kTotals || sweep.ops[0].kind == Op::kScan)
    return PrintScan(printer, plan, sweep.ops[0]);
  std::string before;
  std::string after;
  for (const Op& op : sweep.ops) {
    if (op.kind != Op::kReduce) continue;
    absl::SubstituteAndAppend(&before, "  Accumulator<$0> r$1;\n",
                              printer.Reducer(op.reducer, op.value->type), op.result);
    absl::SubstituteAndAppend(&after, "  r$0.Publish(c, $1);\n", op.result,
                              printer.Argument({Word::kPartials, op.result}));
  }
  std::string loop = PrintLoop(printer, sweep, index);
  if (sweep.guard)
    loop = absl::StrCat("  if (", printer.Print(sweep.guard), ") {\n", loop, "  }\n");
  return absl::StrCat(before, loop, after);
}

}  // namespace reprise
