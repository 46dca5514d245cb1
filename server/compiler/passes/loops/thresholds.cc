#include "server/compiler/passes/loops/thresholds.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "server/compiler/ir/element/scale.h"
#include "server/compiler/ir/linear.h"

namespace reprise {
namespace {

// In terms of the symbols of the host. An extent is spelled as the first that is equal to it.
std::optional<Linear> FormOfSize(const Tables& tables, const ExprPtr& size,
                                 absl::FunctionRef<std::optional<Linear>(const ExprPtr&)> other) {
  const std::vector<Dim>& dims = tables.program->dims;
  return LinearOf(size, [&](const ExprPtr& atom) -> std::optional<Linear> {
    const int dim = DimAcross(tables, {0, Integer(0), atom});
    if (dim == kNone) return other(atom);
    return LinearOf(dims[dims[dim].representative].expr, [](const ExprPtr& part) {
      return part->kind == Expr::kHost ? std::optional(Linear::Term(part->id)) : std::nullopt;
    });
  });
}

}  // namespace

Edge EdgeAt(const Tables& tables, const Range& axis, const ExprPtr& offset, const ExprPtr& limit) {
  constexpr double kShortestAxis = 16;
  const auto exactly = [](const ExprPtr& atom) {
    return atom->kind == Expr::kHost ? std::optional(Linear::Term(atom->id)) : std::nullopt;
  };
  const std::optional<Linear> length = FormOfSize(tables, axis.end, exactly);
  const std::optional<Linear> end = FormOfSize(tables, limit, exactly);
  if (!length || !end || !Pays(tables, LengthOf(tables, axis), kShortestAxis))
    return Edge::kNeither;
  const std::optional<Linear> shift = FormOfSize(tables, offset, [&](const ExprPtr& atom) {
    return atom->kind == Expr::kHost && length->factors.contains(atom->id) ? Linear::Term(atom->id)
                                                                           : Linear();
  });
  const std::optional<Linear> threshold = shift ? Combine(*end, -1, *shift) : std::nullopt;
  const auto is_small = [&](const std::optional<Linear>& form) {
    return form && form->IsNumber() &&
           std::abs(static_cast<double>(form->constant)) <=
               std::max(2.0, LengthOf(tables, axis) / 8);
  };
  if (!threshold) return Edge::kNeither;
  return is_small(threshold)                          ? Edge::kLow
         : is_small(Combine(*threshold, -1, *length)) ? Edge::kHigh
                                                      : Edge::kNeither;
}

}  // namespace reprise
