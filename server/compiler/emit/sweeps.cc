#include "server/compiler/emit/sweeps.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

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

std::string PrintLoop(Printer& printer, const Sweep& sweep, int index) {
  const bool bounded =
      std::ranges::all_of(sweep.domain, [](const Range& range) { return DimOf(range) != kNone; });
  std::vector<std::string> sizes;
  for (const Range& range : sweep.domain) sizes.push_back(printer.Print(range.end));
  const std::string begin = bounded ? "" : printer.Print(sweep.domain[0].begin);
  printer.SetDomain(sweep.domain);
  const std::string element = PrintElement(printer, sweep);
  const bool axes = printer.used_axes();
  printer.SetDomain({});

  const std::string lanes = sweep.folds.empty() ? "1" : printer.Argument({Word::kLanes, index});
  if (!bounded) {  // a generator's range, which has one axis
    return absl::Substitute(
        "  const i64 first$0 = $1;\n"
        "  ForEachTeam<true>(c, Length(first$0, $2), $3, [&](i64 e, auto team) {\n"
        "    const i64 i0 = Add(first$0, e);\n$4  });\n",
        index, begin, sizes[0], lanes, element);
  }
  if (sweep.folds.empty() && axes && sizes.size() > 1) {
    const auto outer = std::span(sizes).first(sizes.size() - 1);
    return absl::Substitute(
        "  ForEachCell(c, $0, $1, [&](i64 e, i64 row, i64 i$2, auto team) {\n$3$4  });\n",
        Product(outer), sizes.back(), outer.size(), Unflatten("row", outer), element);
  }
  std::string call = absl::StrCat("ForEach(c, ", Product(sizes));
  if (sweep.rows != kNone) {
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

std::string PrintSweep(Printer& printer, const Sweep& sweep, int index) {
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
