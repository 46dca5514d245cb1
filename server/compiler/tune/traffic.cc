#include "server/compiler/tune/traffic.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_join.h"
#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {
namespace {

int BytesOfElement(const Plan& plan, int id) {
  const Symbol& symbol = plan.symbols[id];
  if (symbol.role != Symbol::kPart || symbol.part == Part::kValues) return SizeOf(symbol.type);
  const SparseRows rows = RowsOf(plan.symbols[symbol.matrix], IsOfTranspose(symbol.part));
  const bool columns = id == rows.columns;
  const Layout layout =
      symbol.part == Part::kTransposedOrder ? Layout::kRows : plan.LayoutOf(rows.offsets);
  if (!HasRowGroups(layout)) return plan.variant.wide.contains(symbol.matrix) ? 8 : 4;
  return !columns || layout == Layout::kDiagonals ? 0 : layout == Layout::kShortEll ? 2 : 4;
}

}  // namespace

Traffic CountTraffic(const Plan& plan, int first, int last, const Sizes& sizes) {
  const std::vector<Dim>& dims = plan.program->dims;
  std::map<Shape, int64_t> terms;  // bytes for each element of a shape
  for (int stage = first; stage <= last; ++stage) {
    std::map<std::pair<int, bool>, Shape> moved;
    VisitAccesses(plan, stage, [&](const Expr& access, const Op* op, bool store) {
      // Pieces take their entries off the sums over whole rows, which count them.
      if (op != nullptr && op->kind == Op::kPieces) return;
      if (plan.repacked.contains(access.id) && access.args[0]->free.empty()) return;
      Shape varying;
      for (size_t axis = 0; axis < access.args.size(); ++axis) {
        if (!access.args[axis]->free.empty())
          varying.push_back(dims[plan.symbols[access.id].shape[axis]].representative);
      }
      Shape& widest = moved[{access.id, store}];
      if (varying.size() > widest.size()) widest = varying;
    });
    for (const auto& [access, shape] : moved) {
      if (const int bytes = BytesOfElement(plan, access.first); bytes > 0) terms[shape] += bytes;
    }
  }
  Traffic traffic{.formula = "", .bytes = 0};
  for (const auto& [shape, bytes] : terms) {
    const std::string factors = absl::StrJoin(shape, " * ", [&](std::string* out, int dim) {
      out->append(dims[dim].expr->args.empty() ? dims[dim].text : "(" + dims[dim].text + ")");
    });
    absl::StrAppend(&traffic.formula, traffic.formula.empty() ? "" : " + ", bytes,
                    factors.empty() ? "" : " ", factors);
    const bool known =
        std::ranges::all_of(shape, [&](int dim) { return sizes.dims[dim].has_value(); });
    const absl::StatusOr<int64_t> elements =
        known ? CheckedBytes(sizes.Of(shape), Type::kU8) : absl::NotFoundError("");
    int64_t term = 0;
    if (!traffic.bytes || !elements.ok() || __builtin_mul_overflow(*elements, bytes, &term) ||
        __builtin_add_overflow(*traffic.bytes, term, &*traffic.bytes)) {
      traffic.bytes.reset();
    }
  }
  if (terms.empty()) traffic.formula = "0";
  return traffic;
}

}  // namespace reprise
