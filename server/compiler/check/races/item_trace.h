// Runs a few items of a prange block on the host, with made-up sizes and no data, to see which
// elements they touch.
//
// What is not known stands for itself: a scalar is an arbitrary large number, and an element or a
// function of an unknown is a hash of where it came from. So two indices come out equal only if
// they are for every value of the unknowns.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

struct Traced {
  // kExact follows from literals, extents and the item alone. kData depends on an array.
  enum Origin { kExact, kUnknown, kData };
  int64_t bits = 0;
  Origin origin = kExact;
};

// The origin of what is made from both.
constexpr Traced::Origin Join(Traced::Origin a, Traced::Origin b) {
  return a == Traced::kData || b == Traced::kExact ? a : b;
}

// An undecided condition that an access stands under.
struct Guard {
  int64_t condition;
  bool holds;
  bool measures;  // it orders data, as opposed to picking a colour or a range of items
  bool on_data = false;

  auto operator<=>(const Guard&) const = default;
};

struct Touch {
  enum Kind { kRead, kStore, kAdd };
  Kind kind;
  const Expr* load;
  int64_t item;
  std::vector<Traced> index;
  Traced value;               // what a kStore stores
  std::vector<Guard> guards;  // sorted
  bool conditional;           // it stands under an `if`, decided or not
};

class ItemTracer {
 public:
  // How the unknowns compare with each other. With kDefaults, parameters have their defaults.
  enum Trial { kRising, kFalling, kDefaults };

  // `written` are the arrays whose accesses are noted. Work is taken from `steps`; at 0, less is
  // noted, but nothing wrong.
  ItemTracer(const Program& program, const Range& items, const ExprPtr& body,
             const std::set<int>& written, Trial trial, int64_t& steps);

  // The first items and the last.
  std::vector<Traced> Ends() { return Sample(begin_, end_, 3, 3); }
  // Items that a guard against the edges lets through: some from the middle, and a square of them
  // for each length of a row that the items may be flattened from. Call it once the ends have run.
  std::vector<int64_t> Interior() const;
  // Whether the items are exactly the positions of an axis.
  bool Spans(int dim);
  bool Has(int64_t item) const { return begin_.bits <= item && item < end_.bits; }

  // Appends to touches(), unless the item has run before.
  void Run(Traced item);
  const std::vector<Touch>& touches() const { return touches_; }

 private:
  static std::vector<Traced> Sample(Traced begin, Traced end, int first, int last);
  bool Spend(int64_t steps);
  Traced Fresh();
  Traced Symbolic(int id);
  Traced Evaluate(const ExprPtr& expr);
  Traced Select(const Expr& select);
  Traced Fold(const Expr& reduce, size_t axis);
  Traced Access(Touch::Kind kind, const Expr& load, Traced value = {});
  // Each returns whether a `break` has ended it for certain.
  bool Execute(const ExprPtr& statement);
  bool If(const Expr& branch);
  void For(const Expr& loop);

  const Program& program_;
  const int item_variable_;
  const ExprPtr body_;
  const std::set<int>& written_;
  const Trial trial_;
  int64_t& steps_;
  int64_t item_steps_ = 0;
  Traced begin_, end_;
  std::map<int, int64_t> extents_;
  std::set<int64_t> row_lengths_;  // the extents and the divisors met so far
  absl::flat_hash_map<int, Traced> variables_;
  std::vector<Guard> guards_;
  int conditions_ = 0;
  int64_t fresh_ = 0;
  int64_t item_ = 0;
  std::set<int64_t> done_;
  std::vector<Touch> touches_;
};

}  // namespace reprise
