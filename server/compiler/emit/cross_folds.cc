#include "server/compiler/emit/cross_folds.h"

#include <algorithm>
#include <map>

#include "server/compiler/ir/element/row_sums.h"

namespace reprise {
namespace {

// The states of a long stretch stay in the first cache.
constexpr int kStretchLanes = 1024;

class CrossWriter {
 public:
  CrossWriter(BodyWriter& body, const CrossFolds& across, Lines& out)
      : body_(body),
        printer_(body.printer),
        folds_(across),
        out_(out),
        axis_(body.rank() - (across.inner > 0 ? 2 : 1)),
        width_(across.lanes == CrossFolds::kRow       ? body.Size(axis_)
               : across.lanes == CrossFolds::kStrip   ? "kStrip"
               : across.lanes == CrossFolds::kStreams ? "kStreams"
                                                      : absl::StrCat(kStretchLanes)),
        lanes_(across.lanes == CrossFolds::kStrip ? "kStrip" : "count") {}

  void Write() {
    if (folds_.lanes == CrossFolds::kRow) {
      out_.Add("ForEachWholeRow<$0>(c, $1, [&](i64 row) {", width_, body_.Span(axis_));
      out_.Add("constexpr int first = 0, count = $0;", width_);
    } else {
      out_.Add("ForEachLanes<$0>(c, $1, $2, [&](i64 row, i64 first, int count) {", width_,
               body_.Span(axis_), body_.Size(axis_));
    }
    body_.Unflatten("row", axis_, out_);
    printer_.SetDomain(body_.fused.domain);
    for (const CrossFolds::Bundle& bundle : folds_.bundles) WriteBundle(bundle);
    if (folds_.inner > 0) {
      out_.Add("for (i64 at = first * $0; at < (first + count) * $0; ++at) [&](Solo team) {",
               folds_.inner);
      out_.Add("const i64 i$0 = at / $2, i$1 = at % $2, e = row * $3 * $2 + at;", axis_, axis_ + 1,
               folds_.inner, body_.Size(axis_));
    } else {
      out_.Add("Strips(first, first + count, [&](i64 i$0, auto team) {", axis_);
      out_.Add("const i64 e = row * $0 + i$1;", body_.Size(axis_), axis_);
    }
    out_.Add(body_.Element());
    printer_.known.clear();
    out_.Add(folds_.inner > 0 ? "}(Solo());" : "});");
    out_.Add("});");
  }

 private:
  bool streams() const { return folds_.lanes == CrossFolds::kStreams; }

  void DefineLane(std::string_view lane) {
    out_.Add("const i64 i$0 = first + $1, e = row * $2 + i$0;", axis_, lane, body_.Size(axis_));
  }

  // The result of an earlier op, or in a strip any part that is the same for all steps.
  bool IsFetched(const ExprPtr& expr) const {
    if (expr->kind == Expr::kValue)
      return std::ranges::count(body_.fused.ops, expr->id, &Op::result) > 0;
    return folds_.lanes == CrossFolds::kStrip && !expr->args.empty() && Uses(expr, axis_) &&
           expr->free.back() == axis_ && IsSafeIn(printer_.plan(), body_.fused.domain, expr);
  }

  // Puts what the terms take from their elements into arrays, and finds whether any needs them.
  // Returns the names of those parts of the terms.
  std::map<const Expr*, std::string> Fetch(const CrossFolds::Bundle& bundle) {
    std::map<const Expr*, std::string> names;
    std::map<std::string, std::string> arrays;  // by source
    const Change fetch = [&](const ExprPtr& e) {
      if (!IsFetched(e)) return MapChildren(e, fetch);
      const auto [array, added] =
          arrays.emplace(printer_.Print(e), absl::StrCat("fetched", arrays.size()));
      if (added) out_.Add("$0 $1[$2];", CodeNameOf(e->type), array->second, width_);
      names[e.get()] = array->second + "[lane]";
      return e;
    };
    for (const ExprPtr& copy : bundle.copies) fetch(copy->args[0]);
    out_.Add("bool needed = $0;", bundle.condition == nullptr);
    if (arrays.empty() && !bundle.condition) return names;
    out_.Add("for (int lane = 0; lane < $0; ++lane) {", lanes_);
    DefineLane("Minimum(lane, count - 1)");
    body_.Compute(std::span(body_.fused.ops).first(bundle.ops), out_);
    for (const auto& [source, array] : arrays) out_.Add("$0[lane] = $1;", array, source);
    if (bundle.condition) out_.Add("needed |= $0;", printer_.Print(bundle.condition));
    out_.Add("}");
    return names;
  }

  // A condition that all lanes share, without which a sum's term is 0. Else null.
  ExprPtr SharedCondition(const CrossFolds::Bundle& bundle) const {
    const Expr& fold = *bundle.copies[0];
    ExprPtr term = fold.args[0];
    while (term->kind == Expr::kCast) term = term->args[0];
    if (bundle.copies.size() > 1 || fold.kind != Expr::kReduce || fold.reducer != Reducer::kSum ||
        bundle.ops > 0 || term->kind != Expr::kSelect || Uses(term->args[0], axis_) ||
        term->args[2]->kind != Expr::kConstant || term->args[2]->bits != 0)
      return nullptr;
    return term->args[0];
  }

  void WriteBundle(const CrossFolds::Bundle& bundle) {
    const int each = std::max(folds_.inner, 1);
    std::vector<std::string> states;
    for (const ExprPtr& fold : bundle.folds) {
      const std::string name = absl::StrCat("s", states_++);
      const std::string reducer = printer_.ReducerType(fold->reducer, fold->args[0]->type);
      const std::string type = streams() ? absl::StrCat("StreamStates<", reducer, ">")
                                         : absl::StrCat("States<", reducer, ", ", width_, ">");
      out_.Add(folds_.inner > 0 ? "$0 $1[$2];" : "$0 $1($3);", type, name, each, lanes_);
      states.push_back(name);
    }
    out_.Add("{");
    const std::map<const Expr*, std::string> before = printer_.known;
    printer_.known.merge(Fetch(bundle));
    WriteSteps(bundle, states);
    printer_.known = before;
    out_.Add("}");
    for (size_t k = 0; k < states.size(); ++k) {
      printer_.known[bundle.folds[k].get()] = absl::Substitute(
          folds_.inner > 0 ? "$0[i$2].Result(i$1 - first)" : "$0.Result(i$1 - first)", states[k],
          axis_, axis_ + 1);
    }
  }

  // Opens the loops over the terms and the lanes, and returns how many there are.
  size_t OpenSteps(const CrossFolds::Bundle& bundle) {
    const Expr& first = *bundle.copies[0];
    const bool grouped = IsGroupedSum(printer_.plan(), first);
    int64_t work = 0;
    for (const ExprPtr& copy : bundle.copies) work += copy->args[0]->size;
    work *= folds_.lanes == CrossFolds::kStretch ? kStretchLanes / 4 : 4;
    if (streams() ||
        (folds_.lanes == CrossFolds::kStretch && !grouped && first.ranges.size() == 1 &&
         first.args[0]->size <= CrossFolds::kLightTerm && !SharedCondition(bundle))) {
      const std::string begin = printer_.Print(first.ranges[0].begin);
      const std::string end = printer_.Print(first.ranges[0].end);
      out_.Add(streams()
                   ? "ForEachTermInStreams(c, $0, $1, $2, [&](i64 $3, int lane, int slot) {"
                   : "if (needed) ForEachTermInLanes(c, $0, $1, $2, count, [&](i64 $3, int lane) {",
               begin, end, PolledWork(work), printer_.Print(Variable(first.ranges[0].variable)));
      return 1;
    }
    if (grouped) {
      const std::string matrix = printer_.RowGroups(first.id);
      const std::string row = printer_.Print(RowOf(first));
      out_.Add("if (needed) ForEachTerm($0, $1, [&]($2) {", matrix, row,
               printer_.GroupedTerm(first).first);
    }
    for (size_t k = 0; !grouped && k < first.ranges.size(); ++k) {
      const std::string begin = printer_.Print(first.ranges[k].begin);
      const std::string end = printer_.Print(first.ranges[k].end);
      const std::string head =
          absl::StrCat("[&](i64 ", printer_.Print(Variable(first.ranges[k].variable)), ") {");
      const ExprPtr shared = k + 1 == first.ranges.size() ? SharedCondition(bundle) : nullptr;
      out_.Add("if (needed) ForEachTerm(c, $0, $1, $2, $3$4", begin, end, PolledWork(work),
               shared ? absl::StrCat(head, " return ", printer_.Print(shared), "; }, ") : "", head);
      if (shared) printer_.known[shared.get()] = "true";
    }
    out_.Add("InLanes($0, [&](int lane) {", lanes_);
    return first.ranges.size() + 1;
  }

  void WriteSteps(const CrossFolds::Bundle& bundle, const std::vector<std::string>& states) {
    const bool grouped = IsGroupedSum(printer_.plan(), *bundle.copies[0]);
    const size_t loops = OpenSteps(bundle);
    DefineLane(streams() ? "Minimum(lane, count - 1)" : "lane");
    const size_t each = bundle.copies.size() / states.size();
    // The terms come first, so that no store parts what they have in common.
    for (size_t k = 0; k < bundle.copies.size(); ++k) {
      const Expr& copy = *bundle.copies[k];
      out_.Add("const auto term$0 = $1;", k,
               grouped ? printer_.GroupedTerm(copy).second : printer_.Print(copy.args[0]));
    }
    for (size_t k = 0; k < bundle.copies.size(); ++k) {
      const Expr& copy = *bundle.copies[k];
      out_.Add(streams() ? "$0.Add(lane, slot, term$2);" : "$0$1.Add(lane, term$2, $3);",
               states[k / each], folds_.inner > 0 ? absl::StrCat("[", k % each, "]") : "", k,
               TraitsOf(copy.reducer).gives_position
                   ? printer_.Print(Variable(copy.ranges[0].variable))
                   : "0");
    }
    for (size_t k = 0; k < loops; ++k) out_.Add("});");
  }

  BodyWriter& body_;
  Printer& printer_;
  const CrossFolds& folds_;
  Lines& out_;
  const int axis_;           // along which the lanes lie
  const std::string width_;  // the most lanes
  const std::string lanes_;  // how many take the steps
  int states_ = 0;
};

}  // namespace

void PrintShaped(BodyWriter& body, const CrossFolds& across, Lines& out) {
  CrossWriter(body, across, out).Write();
}

}  // namespace reprise
