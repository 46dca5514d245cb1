// How large a job's loops are, and how they go through memory: what the passes that shape loops
// decide by. All lengths come from the variant's Scale, so there must be one.
#pragma once

#include <optional>
#include <span>

#include "server/compiler/ir/element/control_flow.h"

namespace reprise {

inline constexpr int64_t kLongestFixed = 32;

// A length up to kLongestFixed stays as it is. Any other is rounded down by less than half, so that
// similar sizes share a plan.
int64_t RoughLength(int64_t length);

inline bool IsTuned(const Tables& tables) { return !tables.variant.scale.lengths.empty(); }
// Whether `amount` is enough for a pass that pays from `least` on.
inline bool Pays(const Tables& tables, double amount, double least) {
  return tables.variant.tuning == Tuning::kAll || amount >= least;
}

// The dim that `range` runs over, however its end is spelled. kNone if there is none.
int DimAcross(const Tables& tables, const Range& range);
// The exact length of a short range from 0, or between constants.
std::optional<int> FixedLength(const Tables& tables, const Range& range);
// These are rough. A range that only a replay knows counts as fairly long.
double LengthOf(const Tables& tables, const Range& range);
double ElementsOf(const Tables& tables, std::span<const Range> ranges);
double MeanRowLength(const Tables& tables, int offsets);
// How many terms a reduction has.
double TermsOf(const Tables& tables, const Expr& fold);

bool CanFail(const ExprPtr& expr);
bool HasFolds(const ExprPtr& expr);

// Whether `expr` may be evaluated anywhere in `ranges`, whatever the conditions around it say.
bool IsSafeIn(const Tables& tables, std::vector<Range> ranges, const ExprPtr& expr);

// Which elements of a loop come to a part of their expression.
struct Reach {
  enum Kind {
    kAll,
    kByData,      // a mask's, which are taken to be many
    kByPosition,  // perhaps a mere edge or diagonal
  } kind = kAll;
  ExprPtr shared = {};  // if set, none comes there unless it holds

  // Inside a branch of a kSelect. `uses_results` says that the condition's values differ by
  // element.
  Reach Within(const Tables& tables, const Expr& select, bool then, bool uses_results) const;
  // Whether it pays, and is safe, to compute the fold ahead for all elements, if `shared` holds.
  bool AllowsAhead(const Tables& tables, const std::vector<Range>& domain,
                   const ExprPtr& fold) const;
  // The end of the range, or its start if no element needs it.
  ExprPtr EndOf(const Range& range) const {
    return shared ? Select(shared, range.end, range.begin) : range.end;
  }
};

// Whether `load` leaps through memory as `variable` counts.
bool IsStrided(const Expr& load, int variable);
// How many loads of a fold's terms do.
int CountStrided(const Expr& fold, int variable);

// A sum over k of left(row, k) * right(k, column), where row and column are the last two axes.
struct Factors {
  ExprPtr left;
  ExprPtr right;
};
// If the fold is such a product over `domain`, and large enough for tiles.
std::optional<Factors> FactorsOf(const Tables& tables, std::span<const Range> domain,
                                 const Expr& fold);

}  // namespace reprise
