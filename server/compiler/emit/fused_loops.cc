#include "server/compiler/emit/fused_loops.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"
#include "server/compiler/emit/blocks.h"
#include "server/compiler/emit/primitives.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/ir/plan/stage_access.h"
#include "server/compiler/passes/stages/regions.h"

namespace reprise {
namespace {

std::string Product(std::span<const std::string> sizes) {
  return sizes.empty() ? "1" : absl::StrJoin(sizes, " * ");
}

// Defines the axis variables for `sizes` from their row-major position.
void Unflatten(const std::string& position, std::span<const std::string> sizes, Lines& out) {
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto inner = sizes.subspan(axis + 1);
    out.Add("const i64 i$0 = $1$2$3;", axis, position,
            inner.empty() ? "" : absl::StrCat(" / (", Product(inner), ")"),
            axis == 0 ? "" : " % " + sizes[axis]);
  }
}

class LoopWriter {
 public:
  LoopWriter(Printer& printer, const FusedLoop& fused, std::string lanes, Lines& out)
      : printer_(printer), fused_(fused), lanes_(std::move(lanes)), out_(out) {
    for (const Range& range : fused.domain) sizes_.push_back(printer.Print(range.end));
  }

  void Write() {
    const bool gpu = printer_.target() == Target::kCuda;
    if (!fused_.bounded) return Unbounded();
    if (gpu && fused_.pack > 1) return Packed();
    if (!gpu && !fused_.grouped_sums.empty() && fused_.folds.empty()) return InRowGroups();
    const Lines element = Element();
    if (by_cells()) {
      out_.Add("ForEachCell(c, $0, $1 {", Rows(), CellBody());
    } else {
      out_.Add("$0, [&](i64 e, auto team) {", Call());
    }
    Finish(element, "});");
  }

 private:
  // All of an element is computed before any of it is stored.
  Lines Element() {
    Lines computing;
    Lines storing;
    printer_.SetDomain(fused_.domain);
    for (const Op& op : fused_.ops) {
      if (op.kind == Op::kBlock) {
        PrintBlock(printer_, op.value, computing);
        continue;
      }
      const std::string result = absl::StrCat(op.kind == Op::kMap ? "v" : "t", op.result);
      computing.Add("const $0 $1 = $2;", CodeNameOf(op.value->type), result,
                    printer_.Print(op.value));
      if (op.target) storing.Add("$0", printer_.Store(*op.target, result));
      if (op.kind != Op::kReduce) continue;
      storing.Add("r$0.Add(team, t$0, $1);", op.result,
                  TraitsOf(op.reducer).gives_position ? printer_.Print(Variable(0)) : "0");
    }
    axes_ = printer_.used_axes();
    printer_.SetDomain({});
    if (!fused_.folds.empty()) computing.Add("if (!team.Commits()) return;");
    computing.Add(storing);
    return computing;
  }

  bool by_cells() const { return fused_.folds.empty() && axes_ && sizes_.size() > 1; }
  std::span<const std::string> outer() const { return std::span(sizes_).first(sizes_.size() - 1); }
  std::string Rows() const { return absl::StrCat(Product(outer()), ", ", sizes_.back()); }
  std::string CellBody() const {
    return absl::StrCat("[&](i64 e, i64 row, i64 i", outer().size(), ", auto team)");
  }

  // The inside of the body that has been opened.
  void Finish(const Lines& element, std::string_view closing) {
    if (axes_) Unflatten(by_cells() ? "row" : "e", by_cells() ? outer() : sizes_, out_);
    out_.Add(element);
    out_.Add("$0", closing);
  }

  std::string Call() {
    const Op& op = fused_.ops[0];
    if (op.kind == Op::kBlock) return absl::StrCat("ForEachItem(c, ", sizes_[0]);
    if (op.segments && !op.segments->longest) {
      return absl::StrCat("ForEachSegment(c, ", sizes_[0], ", ", lanes_, ", ",
                          printer_.Array(op.segments->offsets));
    }
    if (fused_.rows != kNone) {
      std::vector<std::string> arguments;
      for (KernelArgument::Kind kind : {KernelArgument::kArray, KernelArgument::kLongRows,
                                        KernelArgument::kLongCount, KernelArgument::kLongThreshold})
        arguments.push_back(printer_.Argument({kind, fused_.rows}));
      return absl::StrCat("ForEachRow(c, ", sizes_[0], ", ", lanes_, ", Rows<",
                          printer_.StoredType(fused_.rows), ">{", absl::StrJoin(arguments, ", "),
                          "}");
    }
    if (!fused_.folds.empty())
      return absl::StrCat("ForEachTeam(c, ", Product(sizes_), ", ", lanes_);
    if (printer_.target() == Target::kCuda && printer_.plan().variant.resident &&
        RunsInRanges(fused_))
      return absl::StrCat("ForEachIn(c, ", printer_.BlockRange(DimOf(fused_.domain[0])));
    return absl::StrCat("ForEach(c, ", Product(sizes_));
  }

  void Unbounded() {
    // Only a domain of one axis can start anywhere but at 0.
    const std::string first = absl::StrCat("first", fused_.ops[0].result);
    out_.Add("const i64 $0 = $1;", first, printer_.Print(fused_.domain[0].begin));
    std::string count = absl::StrCat("Length(", first, ", ", sizes_[0], ")");
    for (size_t axis = 1; axis < sizes_.size(); ++axis)
      count = absl::StrCat("Area(", count, ", ", sizes_[axis], ")");
    out_.Add(fused_.folds.empty() ? "ForEachItem(c, $0$1, [&](i64 e, auto team) {"
                                  : "ForEachTeam(c, $0, $1, [&](i64 e, auto team) {",
             count, lanes_);
    Unflatten(absl::StrCat("Add(", first, ", e)"), sizes_, out_);
    out_.Add(Element());
    out_.Add("});");
  }

  void Packed() {
    std::vector<std::string> loads;
    std::vector<std::string> stores;
    const auto note = [&](const ExprPtr& e, std::string_view verb,
                          std::vector<std::string>& calls) {
      if (!IsWhole(printer_.plan(), fused_.domain, *e)) return;
      const auto [pack, added] = printer_.packs.emplace(
          e->id, absl::StrCat("p", fused_.ops[0].result, "_", printer_.packs.size()));
      if (added)
        out_.Add("Pack<$0, $1> $2;", printer_.StoredType(e->id), fused_.pack, pack->second);
      std::string call =
          absl::StrCat(pack->second, ".", verb, "(", printer_.Array(e->id), " + e, n);");
      if (std::ranges::count(calls, call) == 0) calls.push_back(std::move(call));
    };
    for (const Op& op : fused_.ops) {
      Visit(op.value, [&](const ExprPtr& e) { note(e, "Load", loads); });
      if (op.target) note(op.target, "Store", stores);
    }
    const Lines element = Element();
    printer_.packs.clear();
    out_.Add("ForEachPack<$0>(c, $1, [&](i64 e, int n) { $2 }, $3 {", fused_.pack,
             by_cells() ? Rows() : Product(sizes_), absl::StrJoin(loads, " "),
             by_cells() ? CellBody() : "[&](i64 e, auto team)");
    Finish(element, absl::StrCat("}, [&](i64 e, int n) { ", absl::StrJoin(stores, " "), " });"));
  }

  void InRowGroups() {
    out_.Add("ForEachRowGroup(c, $0, [&](i64 first, i64 end) {", sizes_[0]);
    printer_.SetDomain(fused_.domain);
    for (const ExprPtr& sum : fused_.grouped_sums) {
      const std::string name = absl::StrCat("s", printer_.summed.size());
      if (!printer_.summed.emplace(sum.get(), name + "[e - first]").second) continue;
      const std::string matrix = printer_.RowGroups(sum->id);
      const auto [parameters, term] = printer_.GroupedTerm(*sum);
      out_.Add("$0 $1[kRowsInGroup];", CodeNameOf(sum->type), name);
      out_.Add(
          "FoldRowGroup<$0>($1, $2, first, $3, $4, [&](i64 e, $5) { const i64 i0 = e; return $6; "
          "});",
          printer_.ReducerType(sum->reducer, sum->type), name, matrix, sizes_[0],
          printer_.Argument({KernelArgument::kDim, ColumnsDim(printer_.plan(), sum->id)}),
          parameters, term);
    }
    const Lines element = Element();
    printer_.summed.clear();
    out_.Add("Strips(first, end, [&](i64 e, auto team) {");
    Finish(element, "});");
    out_.Add("});");
  }

  Printer& printer_;
  const FusedLoop& fused_;
  const std::string lanes_;
  Lines& out_;
  std::vector<std::string> sizes_;
  bool axes_ = false;  // whether the element uses its axis variables
};

}  // namespace

void PrintFusedLoop(Printer& printer, const FusedLoop& fused, Lines& out) {
  std::string lanes = printer.NextLanes(!fused.folds.empty());
  out.Add("c.weight = $0;", printer.basic_block().runs_on ? 0 : PolledWork(WorkOf(fused)));
  if (fused.ops[0].primitive()) return PrintPrimitive(printer, fused.ops[0], out);
  for (const Op& op : fused.ops) {
    if (op.kind == Op::kReduce)
      out.Add("Accumulator<$0> r$1;", printer.ReducerType(op.reducer, op.value->type), op.result);
  }
  if (fused.guard) out.Add("if ($0) {", printer.Print(fused.guard));
  LoopWriter(printer, fused, std::move(lanes), out).Write();
  if (fused.guard) out.Add("}");
}

}  // namespace reprise
