// The part of BlockBuilder that has products read their matrices in the variant's layouts.
#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/lower/block_builder.h"

namespace reprise {
namespace {

// `load`, but from the array of which `ops` have left its own a whole copy, if there is one.
ExprPtr FromOriginal(const Tables& tables, const std::vector<Op>& ops, const ExprPtr& load) {
  std::set<int> written;
  for (const Op& op : ops | std::views::reverse) {
    VisitTargets(op, [&](const Expr& target) { written.insert(target.id); });
    if (!written.contains(load->id)) continue;
    const bool copies = Overwrites(tables, op) && !op.guard &&
                        IsWhole(tables, op.domain, *op.value) && !written.contains(op.value->id);
    return copies ? Load(op.value->id, load->type, load->args) : load;
  }
  return load;
}

}  // namespace

void BlockBuilder::Repack(int offsets, int values) {
  if (!HasRowGroups(out_.LayoutOf(offsets))) return;
  const Symbol entries = out_.symbols[values];
  if (!grouped_.contains(offsets)) {
    grouped_[offsets] = NewTemporary("sliced " + entries.name, entries.type, entries.shape);
    out_.repacked[grouped_[offsets]] = offsets;
  }
  text_ = absl::StrCat("repack ", entries.name);
  Push({.kind = Op::kRepack,
        .domain = {Over(0, RowsDim(out_, offsets))},
        .value = Load(values, entries.type, Axes(1)),
        .target = Load(grouped_[offsets], entries.type, Axes(1)),
        .rows = offsets},
       entries.type);
}

ExprPtr BlockBuilder::RewriteRowSum(const ExprPtr& sum) {
  const Layout layout = out_.LayoutOf(sum->id);
  const int entry = sum->ranges[0].variable;
  const Symbol& offsets = out_.symbols[sum->id];
  const Symbol& matrix = out_.symbols[offsets.matrix];
  const int values = RowsOf(matrix, IsOfTranspose(offsets.part)).values;
  Expr changed = *sum;
  if (HasRowGroups(layout)) {
    const int grouped = grouped_.at(sum->id);
    changed.args.push_back(Load(grouped, matrix.type, {Integer(0)}));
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
  const Shape shape = out_.symbols[values].shape;
  const int pieces = NewTemporary("pieces of " + matrix.name, sum->type, shape);
  out_.repacked[pieces] = sum->id;
  changed.args.push_back(Load(pieces, sum->type, {Integer(0)}));
  // They need not wait for `old = x`.
  const ExprPtr early = MapLoads(term, [this](const ExprPtr& load) {
    return FromOriginal(out_, out_.basic_blocks.back().ops, load);
  });
  Push({.kind = Op::kPieces,
        .domain = Over(shape),
        .value = Substitute(early, {{entry, Variable(0)}}),
        .target = changed.args[1],
        .rows = sum->id},
       sum->type);
  return Make(std::move(changed));
}

}  // namespace reprise
