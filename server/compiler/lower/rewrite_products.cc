// The part of BlockBuilder that has products read their matrices in the variant's layouts.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/lower/block_builder.h"

namespace reprise {

void BlockBuilder::Repack(int offsets, int values) {
  if (!HasRowGroups(plan_.LayoutOf(offsets))) return;
  const Symbol entries = plan_.symbols[values];
  if (!grouped_.contains(offsets)) {
    grouped_[offsets] = NewTemporary("sliced " + entries.name, entries.type, entries.shape);
    plan_.repacked[grouped_[offsets]] = offsets;
  }
  text_ = absl::StrCat("repack ", entries.name);
  Push({.kind = Op::kRepack,
        .domain = {Over(0, RowsDim(plan_, offsets))},
        .value = Load(values, entries.type, Axes(1)),
        .target = Load(grouped_[offsets], entries.type, Axes(1)),
        .rows = offsets},
       entries.type);
}

ExprPtr BlockBuilder::RewriteRowSum(const ExprPtr& sum) {
  const Layout layout = plan_.LayoutOf(sum->id);
  const int entry = sum->ranges[0].variable;
  const Symbol& offsets = plan_.symbols[sum->id];
  const Symbol& matrix = plan_.symbols[offsets.matrix];
  const int values =
      offsets.part == Part::kOffsets ? matrix.PartSymbol(Part::kValues) : matrix.transposed;
  Expr changed = *sum;
  if (HasRowGroups(layout)) {
    const int grouped = grouped_.at(sum->id);
    changed.source = Load(grouped, matrix.type, {Integer(0)});
    changed.args[0] = MapLoads(sum->args[0], [&](const ExprPtr& load) {
      const bool own = load->id == values && IsVariable(load->args[0], entry);
      return own ? Load(grouped, load->type, load->args) : load;
    });
    return Make(std::move(changed));
  }
  // The pieces of all long rows are summed beforehand, so that must be harmless.
  const ExprPtr& term = sum->args[0];
  if (layout != Layout::kSplitRows || term->effects || term->free != std::vector{entry} ||
      std::ranges::any_of(frames_, [](const Frame& frame) { return frame.condition != nullptr; }))
    return sum;
  const Shape shape = plan_.symbols[values].shape;
  const int pieces = NewTemporary("pieces of " + matrix.name, sum->type, shape);
  plan_.repacked[pieces] = sum->id;
  changed.source = Load(pieces, sum->type, {Integer(0)});
  Push({.kind = Op::kPieces,
        .domain = Over(shape),
        .value = Substitute(term, {{entry, Variable(0)}}),
        .target = changed.source,
        .reducer = sum->name,
        .rows = sum->id},
       sum->type);
  return Make(std::move(changed));
}

}  // namespace reprise
