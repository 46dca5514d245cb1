// What is known of a program's integers and sizes.
//
// The host knows the arguments, and whatever follows from them alone. A decision that rests on
// their values leaves a *guard*, and the compiled program serves all arguments for which its guards
// hold.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/compiler/ir/host_eval.h"
#include "server/compiler/ir/linear.h"
#include "server/compiler/python/draft/drafter.h"

namespace reprise::python {

// The terms of its linear forms are symbols.
class Tracer : public Drafter {
 public:
  using Drafter::Drafter;

  // tracer.cc
  static bool IsHost(const Array& scalar);
  // With today's arguments. Nothing unless the host can tell.
  std::optional<Number> Evaluate(const ArrayPtr& scalar);
  // A truth value that Evaluate can tell, with a guard that keeps it so.
  bool Decide(const ArrayPtr& truth);
  // The I64 as a constant, with a guard if it is none. `role` says what needs one.
  int64_t Constant(const ArrayPtr& integer, std::string_view role);
  // The scalar as a Scalar may hold it: folded, in its canonical form, or pinned.
  ArrayPtr Settled(const ArrayPtr& scalar);

  std::optional<Linear> TryForm(const ArrayPtr& integer);
  Linear FormOf(const ArrayPtr& integer);
  ArrayPtr ArrayOf(const Linear& form) const;
  // a + factor * b
  Linear Sum(const Linear& a, int64_t factor, const Linear& b) const;
  Linear Plus(const Linear& a, int64_t b) const { return Sum(a, 1, {.constant = b}); }
  bool IsHost(const Linear& form) const;

  // bounds.cc
  // Says that the scalar `symbol` is at least each of `lows` and at most each of `highs`, and
  // that its magnitude is at most the greatest of those of `limits`.
  void Bound(int symbol, std::vector<Linear> lows, std::vector<Linear> highs,
             const std::vector<Linear>& limits);
  // Notes in Program::facts that what follows counts on a <= b, whether or not Proves can tell.
  void Relies(const Linear& a, const Linear& b);
  // Bounds a scalar that is only ever given these values, if each of them has bounds.
  void BoundByValues(int symbol, const std::vector<ArrayPtr>& values, bool or_zero);
  // Whether a <= b is sure, perhaps by a guard.
  bool Proves(const Linear& a, const Linear& b);
  Linear Least(const Linear& a, const Linear& b) { return Extreme(Function::kMinimum, a, b); }
  Linear Greatest(const Linear& a, const Linear& b) { return Extreme(Function::kMaximum, a, b); }
  // A size that `form` never exceeds. kNone if there is none.
  int DimAbove(const Linear& form);

  // dims.cc
  bool Varies(int dim) const { return program.dims[dim].length != nullptr; }
  bool Varies(const Shape& shape) const;
  bool IsVaryingLength(const Linear& form) const { return varying_.contains(form); }
  // `length` is at least 0. Unless the host knows it, it is at most `bound`.
  int DimOf(const Linear& length, int bound = kNone);
  int ConstantDim(int64_t length) { return DimOf({.constant = length}); }
  // The same for an integer that a program gives as a size.
  int CheckedDim(const ArrayPtr& length);
  Linear LengthOf(int dim);
  // Of a dim that the host knows, and leaving no guard.
  int64_t Today(int dim);
  bool IsOne(int dim) const { return !Varies(dim) && IsInteger(program.dims[dim].expr, 1); }
  // Whether they are equal and stay so, by a guard if need be.
  bool Agree(int a, int b);
  // The dim of two that must be equal, or with `broadcast` of which one may be 1. kNone if they
  // differ today. If only a replay can tell, a dim that is 0 where that fails.
  int CommonDim(int a, int b, bool broadcast);
  // "[n - 2 = 8, 3]"
  std::string ShapeText(const Shape& shape);

  HostValues values;                                           // by symbol
  std::map<std::string, int64_t, std::less<>> set_up_numbers;  // by name, as far as they are known
  // Counts the writes and the loops. While it stands still, no array changes.
  int64_t epoch = 0;
  int first_writable = 0;  // the temporaries below it belong to modules
  // If set, is told of each float that is compared.
  std::function<void(const ArrayPtr& operand, const ArrayPtr& counts)> watch;

 private:
  struct Bounds {
    std::vector<Linear> lows;
    std::vector<Linear> highs;
    double magnitude;
  };

  ExprPtr Expanded(const ArrayPtr& scalar);
  ArrayPtr Derived(const ArrayPtr& integer);
  ArrayPtr AtLeastZero(const Linear& form) const;
  // Infinite if the form might wrap around.
  double Magnitude(const Linear& form);
  // Calls `holds` on what the host knows to be at most `form`, until that says yes.
  bool FindBelow(const Linear& form, int& tries, absl::FunctionRef<bool(const Linear&)> holds);
  Linear Extreme(Function which, const Linear& a, const Linear& b);

  std::map<std::string, int> derived_;  // by formula
  std::set<std::string> guarded_;
  std::set<int>
      sizing_;  // the symbols of the host that sizes follow from, or that follow from those alone
  std::map<int, Bounds> bounds_;
  std::map<Linear, int> varying_;  // dims by their length
};

}  // namespace reprise::python
