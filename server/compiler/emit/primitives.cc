#include "server/compiler/emit/primitives.h"

namespace reprise {
namespace {

// A function of the element `e`.
std::string TermOf(Printer& printer, const Op& op) {
  const std::string term = printer.Print(op.value);
  return absl::StrCat("[&](i64 e) { ", printer.used_axes() ? "const i64 i0 = e; " : "", "return ",
                      term, "; }");
}

void PrintScan(Printer& printer, const Op& op, Lines& out) {
  const std::string reducer = printer.ReducerType(op.prefixes.reducer, op.value->type);
  const std::string count = printer.Print(op.domain[0].end);
  const int totals = op.kind == Op::kTotals ? op.result : op.totals;
  const std::string memory = printer.Argument({KernelArgument::kPartials, totals});
  const std::string term = TermOf(printer, op);
  if (op.kind == Op::kTotals)
    return out.Add("ScanTotals<$0>(c, $1, $2, $3);", reducer, count, memory, term);
  const std::string chunks =
      printer.Argument({KernelArgument::kBlocks, printer.plan().values[totals].stage});
  const std::string store = printer.Store(*op.target, printer.Print(op.prefixes.stored));
  out.Add("Scan<$0, $1>(c, $2, $3, $4, $5, [&](i64 e, auto $6) { $7 });", reducer,
          op.prefixes.exclusive, count, memory, chunks, term,
          printer.Print(Variable(Prefixes::kVariable)), store);
}

void PrintRepack(Printer& printer, const Op& op, Lines& out) {
  out.Add("ForEachItem(c, $0, [&](i64 e, auto) {", printer.Print(op.domain[0].end));
  const std::string matrix = printer.RowGroups(op.rows);
  const std::string values = printer.Array(op.value->id);
  out.Add("RepackRow($0, e, $1 + $2[e]);", matrix, values, printer.Array(op.rows));
  out.Add("});");
}

void PrintPieces(Printer& printer, const Op& op, Lines& out) {
  const std::string pieces = printer.Argument({KernelArgument::kPieces, op.rows});
  const std::string count = printer.Argument({KernelArgument::kPieceCount, op.rows});
  const std::string sums = printer.Array(op.target->id);
  out.Add("SumPieces<$0>(c, $1, $2, $3, $4);", printer.ReducerType(op.reducer, op.value->type),
          pieces, count, sums, TermOf(printer, op));
}

}  // namespace

void PrintPrimitive(Printer& printer, const Op& op, Lines& out) {
  printer.SetDomain(op.domain);
  (op.kind == Op::kRepack   ? PrintRepack
   : op.kind == Op::kPieces ? PrintPieces
                            : PrintScan)(printer, op, out);
  printer.SetDomain({});
}

}  // namespace reprise
