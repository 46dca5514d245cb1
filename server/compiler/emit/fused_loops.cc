#include "server/compiler/emit/fused_loops.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"
#include "server/compiler/emit/blocks.h"
#include "server/compiler/emit/primitives.h"
#include "server/compiler/ir/plan/access.h"
#include "server/compiler/ir/plan/products.h"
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
  LoopWriter(Printer& printer, const Sweep& sweep, std::string lanes, Lines& out)
      : printer_(printer), sweep_(sweep), lanes_(std::move(lanes)), out_(out) {
    for (const Range& range : sweep.domain) sizes_.push_back(printer.Print(range.end));
  }

  void Write() {
    const bool gpu = printer_.target() == Target::kCuda;
    if (!sweep_.bounded) return Unbounded();
    if (gpu && sweep_.pack > 1) return Packed();
    if (!gpu && !sweep_.slices.empty() && sweep_.folds.empty()) return Sliced();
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
    printer_.SetDomain(sweep_.domain);
    for (const Op& op : sweep_.ops) {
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
                  op.reducer.starts_with("Arg") ? printer_.Print(Variable(0)) : "0");
    }
    axes_ = printer_.used_axes();
    printer_.SetDomain({});
    if (!sweep_.folds.empty()) computing.Add("if (!team.Commits()) return;");
    computing.Add(storing);
    return computing;
  }

  bool by_cells() const { return sweep_.folds.empty() && axes_ && sizes_.size() > 1; }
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
    const Op& op = sweep_.ops[0];
    if (op.kind == Op::kBlock) return absl::StrCat("ForEachItem(c, ", sizes_[0]);
    if (op.segments && !op.segments->longest) {
      return absl::StrCat("ForEachSegment(c, ", sizes_[0], ", ", lanes_, ", ",
                          printer_.Array(op.segments->offsets));
    }
    if (sweep_.rows != kNone) {
      std::vector<std::string> words;
      for (Word::Kind kind :
           {Word::kArray, Word::kLongRows, Word::kLongCount, Word::kLongThreshold})
        words.push_back(printer_.Argument({kind, sweep_.rows}));
      return absl::StrCat("ForEachRow(c, ", sizes_[0], ", ", lanes_, ", Rows<",
                          printer_.StoredType(sweep_.rows), ">{", absl::StrJoin(words, ", "), "}");
    }
    if (!sweep_.folds.empty())
      return absl::StrCat("ForEachTeam(c, ", Product(sizes_), ", ", lanes_);
    if (printer_.target() == Target::kCuda && printer_.plan().variant.resident &&
        RunsInShares(sweep_))
      return absl::StrCat("ForEachIn(c, ", printer_.Share(DimOf(sweep_.domain[0])));
    return absl::StrCat("ForEach(c, ", Product(sizes_));
  }

  void Unbounded() {
    // Only a domain of one axis can start anywhere but at 0.
    const std::string first = absl::StrCat("first", sweep_.ops[0].result);
    out_.Add("const i64 $0 = $1;", first, printer_.Print(sweep_.domain[0].begin));
    std::string count = absl::StrCat("Length(", first, ", ", sizes_[0], ")");
    for (size_t axis = 1; axis < sizes_.size(); ++axis)
      count = absl::StrCat("Area(", count, ", ", sizes_[axis], ")");
    out_.Add(sweep_.folds.empty() ? "ForEachItem(c, $0$1, [&](i64 e, auto team) {"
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
      if (!IsWhole(printer_.plan(), sweep_.domain, *e)) return;
      const auto [pack, added] = printer_.packs.emplace(
          e->id, absl::StrCat("p", sweep_.ops[0].result, "_", printer_.packs.size()));
      if (added)
        out_.Add("Pack<$0, $1> $2;", printer_.StoredType(e->id), sweep_.pack, pack->second);
      std::string call =
          absl::StrCat(pack->second, ".", verb, "(", printer_.Array(e->id), " + e, n);");
      if (std::ranges::count(calls, call) == 0) calls.push_back(std::move(call));
    };
    for (const Op& op : sweep_.ops) {
      Visit(op.value, [&](const ExprPtr& e) { note(e, "Load", loads); });
      if (op.target) note(op.target, "Store", stores);
    }
    const Lines element = Element();
    printer_.packs.clear();
    out_.Add("ForEachPack<$0>(c, $1, [&](i64 e, int n) { $2 }, $3 {", sweep_.pack,
             by_cells() ? Rows() : Product(sizes_), absl::StrJoin(loads, " "),
             by_cells() ? CellBody() : "[&](i64 e, auto team)");
    Finish(element, absl::StrCat("}, [&](i64 e, int n) { ", absl::StrJoin(stores, " "), " });"));
  }

  void Sliced() {
    out_.Add("ForEachSlice(c, $0, [&](i64 first, i64 end) {", sizes_[0]);
    printer_.SetDomain(sweep_.domain);
    for (const ExprPtr& sum : sweep_.slices) {
      const std::string name = absl::StrCat("s", printer_.summed.size());
      if (!printer_.summed.emplace(sum.get(), name + "[e - first]").second) continue;
      const std::string matrix = printer_.Slices(sum->id);
      const auto [parameters, term] = printer_.SlicedTerm(*sum);
      out_.Add("$0 $1[kSliceRows];", CodeNameOf(sum->type), name);
      out_.Add(
          "FoldSlices<$0>($1, $2, first, $3, $4, [&](i64 e, $5) { const i64 i0 = e; return $6; });",
          printer_.Reducer(sum->name, sum->type), name, matrix, sizes_[0],
          printer_.Argument({Word::kDim, ColumnsDim(printer_.plan(), sum->id)}), parameters, term);
    }
    const Lines element = Element();
    printer_.summed.clear();
    out_.Add("Strips(first, end, [&](i64 e, auto team) {");
    Finish(element, "});");
    out_.Add("});");
  }

  Printer& printer_;
  const Sweep& sweep_;
  const std::string lanes_;
  Lines& out_;
  std::vector<std::string> sizes_;
  bool axes_ = false;  // whether the element uses its axis variables
};

}  // namespace

void PrintSweep(Printer& printer, const Sweep& sweep, Lines& out) {
  std::string lanes = printer.NextLanes(!sweep.folds.empty());
  out.Add("c.weight = $0;", printer.segment().runs_on ? 0 : PolledWork(WorkOf(sweep)));
  if (sweep.ops[0].kind > Op::kBlock) return PrintPrimitive(printer, sweep.ops[0], out);
  for (const Op& op : sweep.ops) {
    if (op.kind == Op::kReduce)
      out.Add("Accumulator<$0> r$1;", printer.Reducer(op.reducer, op.value->type), op.result);
  }
  if (sweep.guard) out.Add("if ($0) {", printer.Print(sweep.guard));
  LoopWriter(printer, sweep, std::move(lanes), out).Write();
  if (sweep.guard) out.Add("}");
}

}  // namespace reprise
