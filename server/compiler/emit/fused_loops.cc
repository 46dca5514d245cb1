#include "server/compiler/emit/fused_loops.h"

#include <algorithm>

#include "absl/functional/overload.h"
#include "absl/strings/str_join.h"
#include "server/compiler/emit/body_writer.h"
#include "server/compiler/emit/cross_folds.h"
#include "server/compiler/emit/primitives.h"
#include "server/compiler/emit/shaped_loops.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/ir/plan/stage_access.h"
#include "server/compiler/passes/stages/regions.h"

namespace reprise {
namespace {

// For a loop that goes element by element.
class LoopWriter {
 public:
  LoopWriter(BodyWriter& body, std::string lanes, Lines& out)
      : body_(body),
        printer_(body.printer),
        fused_(body.fused),
        lanes_(std::move(lanes)),
        out_(out) {}

  void Write() {
    const bool gpu = printer_.target() == Target::kCuda;
    if (!fused_.bounded) return Unbounded();
    if (gpu && fused_.pack > 1) return Packed();
    if (!gpu && !fused_.grouped_sums.empty() && fused_.folds.empty()) return InRowGroups();
    const Lines element = body_.Element();
    if (by_cells()) {
      out_.Add("ForEachCell$0(c, $1, $2 {",
               gpu                   ? ""
               : NeedsStrips(fused_) ? "<true>"
                                     : "<false>",
               Rows(), CellBody());
    } else {
      out_.Add("$0, [&](i64 e, auto team) {", Call());
    }
    Finish(element, "});");
  }

 private:
  int last() const { return body_.rank() - 1; }
  bool by_cells() const { return fused_.folds.empty() && body_.used_axes() && last() > 0; }
  std::string Rows() const { return absl::StrCat(body_.Span(last()), ", ", body_.Size(last())); }
  std::string CellBody() const {
    return absl::StrCat("[&](i64 e, i64 row, i64 i", last(), ", auto team)");
  }

  // The inside of the body that has been opened.
  void Finish(const Lines& element, std::string_view closing) {
    if (body_.used_axes())
      body_.Unflatten(by_cells() ? "row" : "e", by_cells() ? last() : body_.rank(), out_);
    out_.Add(element);
    out_.Add("$0", closing);
  }

  std::string Call() {
    const Op& op = fused_.ops[0];
    if (op.kind == Op::kBlock) return absl::StrCat("ForEachItem(c, ", body_.Size(0));
    if (op.segments && !op.segments->longest) {
      return absl::StrCat("ForEachSegment(c, ", body_.Size(0), ", ", lanes_, ", ",
                          printer_.Array(op.segments->offsets));
    }
    if (fused_.rows != kNone) {
      std::vector<std::string> arguments;
      for (KernelArgument::Kind kind : {KernelArgument::kArray, KernelArgument::kLongRows,
                                        KernelArgument::kLongCount, KernelArgument::kLongThreshold})
        arguments.push_back(printer_.Argument({kind, fused_.rows}));
      return absl::StrCat("ForEachRow(c, ", body_.Size(0), ", ", lanes_, ", Rows<",
                          printer_.StoredType(fused_.rows), ">{", absl::StrJoin(arguments, ", "),
                          "}");
    }
    if (!fused_.folds.empty())
      return absl::StrCat("ForEachTeam(c, ", body_.Span(body_.rank()), ", ", lanes_);
    if (printer_.target() == Target::kCuda && printer_.plan().variant.resident &&
        RunsInRanges(fused_))
      return absl::StrCat("ForEachIn(c, ", printer_.BlockRange(DimOf(fused_.domain[0])));
    return absl::StrCat("ForEach(c, ", body_.Span(body_.rank()));
  }

  void Unbounded() {
    // Only a domain of one axis can start anywhere but at 0.
    const std::string first = absl::StrCat("first", fused_.ops[0].result);
    out_.Add("const i64 $0 = $1;", first, printer_.Print(fused_.domain[0].begin));
    std::string count = absl::StrCat("Length(", first, ", ", body_.Size(0), ")");
    for (int axis = 1; axis < body_.rank(); ++axis)
      count = absl::StrCat("Area(", count, ", ", body_.Size(axis), ")");
    out_.Add(fused_.folds.empty() ? "ForEachItem(c, $0$1, [&](i64 e, auto team) {"
                                  : "ForEachTeam(c, $0, $1, [&](i64 e, auto team) {",
             count, lanes_);
    body_.Unflatten(absl::StrCat("Add(", first, ", e)"), body_.rank(), out_);
    out_.Add(body_.Element());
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
    const Lines element = body_.Element();
    printer_.packs.clear();
    out_.Add("ForEachPack<$0>(c, $1, [&](i64 e, int n) { $2 }, $3 {", fused_.pack,
             by_cells() ? Rows() : body_.Span(body_.rank()), absl::StrJoin(loads, " "),
             by_cells() ? CellBody() : "[&](i64 e, auto team)");
    Finish(element, absl::StrCat("}, [&](i64 e, int n) { ", absl::StrJoin(stores, " "), " });"));
  }

  void InRowGroups() {
    out_.Add("ForEachRowGroup(c, $0, [&](i64 first, i64 end) {", body_.Size(0));
    printer_.SetDomain(fused_.domain);
    for (const ExprPtr& sum : fused_.grouped_sums) {
      const std::string name = absl::StrCat("s", printer_.known.size());
      if (!printer_.known.emplace(sum.get(), name + "[e - first]").second) continue;
      const std::string matrix = printer_.RowGroups(sum->id);
      const auto [parameters, term] = printer_.GroupedTerm(*sum);
      out_.Add("$0 $1[kRowsInGroup];", CodeNameOf(sum->type), name);
      out_.Add(
          "FoldRowGroup<$0>($1, $2, first, $3, $4, [&](i64 e, $5) { const i64 i0 = e; return $6; "
          "});",
          printer_.ReducerType(sum->reducer, sum->type), name, matrix, body_.Size(0),
          printer_.Argument({KernelArgument::kDim, ColumnsDim(printer_.plan(), sum->id)}),
          parameters, term);
    }
    const Lines element = body_.Element();
    printer_.known.clear();
    out_.Add("Strips(first, end, [&](i64 e, auto team) {");
    Finish(element, "});");
    out_.Add("});");
  }

  BodyWriter& body_;
  Printer& printer_;
  const FusedLoop& fused_;
  const std::string lanes_;
  Lines& out_;
};

void PrintWithPrivateSums(BodyWriter& body, const PrivateSums& sums, Lines& out) {
  Printer& printer = body.printer;
  Lines adding;
  for (const auto& [array, word] : sums.arrays) {
    const std::string name = absl::StrCat("own", body.fused.ops[0].result, "_", word);
    std::string count = "1";
    for (int dim : printer.plan().symbols[array].shape)
      count += " * " + printer.Argument({KernelArgument::kDim, dim});
    out.Add("const auto $0 = PrivateSums(c, $1, $2, $3);", name, printer.Array(array), count, word);
    adding.Add("AddPrivateSums($0, $1, $2);", printer.Array(array), name, count);
    printer.kept[array] = name;
  }
  LoopWriter(body, "", out).Write();
  printer.kept.clear();
  out.Add(adding);
}

}  // namespace

void PrintMap(Printer& printer, const Op& map, Lines& out) {
  const FusedLoop fused = {
      .domain = map.domain, .guard = {}, .ops = {map}, .folds = {}, .bounded = true};
  BodyWriter body(printer, fused);
  LoopWriter(body, "", out).Write();
}

void PrintFusedLoop(Printer& printer, const FusedLoop& fused, Lines& out) {
  std::string lanes = printer.NextLanes(!fused.folds.empty());
  out.Add("c.weight = $0;", printer.basic_block().runs_on ? 0 : PolledWork(WorkOf(fused)));
  if (fused.ops[0].primitive()) return PrintPrimitive(printer, fused.ops[0], out);
  for (const Op& op : fused.ops) {
    if (op.kind == Op::kReduce)
      out.Add("Accumulator<$0> r$1;", printer.ReducerType(op.reducer, op.value->type), op.result);
  }
  if (fused.guard) out.Add("if ($0) {", printer.Print(fused.guard));
  BodyWriter body(printer, fused);
  std::visit(
      absl::Overload{[&](std::monostate) { LoopWriter(body, std::move(lanes), out).Write(); },
                     [&](const PrivateSums& sums) { PrintWithPrivateSums(body, sums, out); },
                     [&](const auto& shape) { PrintShaped(body, shape, out); }},
      fused.shape);
  if (fused.guard) out.Add("}");
}

}  // namespace reprise
