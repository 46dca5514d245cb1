// Proves indices in range, from the loops and conditions around them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/linear.h"

namespace reprise {

// It reasons about sums of small multiples of index variables and extents. All of those are bounded
// by the size of an array, so the sums do not wrap.
//
// A fact only ever bounds its innermost variable. A proof therefore holds wherever the variables
// that it uses are in scope, and a reduction may be moved out of a condition without one.
class IndexProver {
 public:
  // In its linear forms, variables count up from 0 as they nest, and sizes are below 0.
  struct Facts {
    std::map<int, int> terms;    // by variable
    std::vector<double> limits;  // by term: at least its magnitude
    std::vector<Linear> non_negative;
  };

  explicit IndexProver(const Program& program);

  // Both add what holds inside, and are called from the outside in.
  void Assume(const Range& range, Facts& facts) const;
  void Assume(const ExprPtr& condition, Facts& facts, bool holds = true) const;

  // Whether `position` is at least 0 and below the size `dim`.
  bool InRange(const ExprPtr& position, int dim, const Facts& facts) const;

 private:
  Linear FormOfDim(int dim) const;
  // Nothing unless it is small enough.
  std::optional<Linear> FormOf(const ExprPtr& expr, const Facts& facts) const;

  const Program& program_;
  std::map<int, int> dim_of_extent_;  // one that is the extent plus a constant
};

}  // namespace reprise
