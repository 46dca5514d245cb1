// Proves indices in range, from the loops and conditions around them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "server/compiler/ir/array/program.h"

namespace reprise {

// It reasons about sums of small multiples of index variables and extents. All of those are bounded
// by the size of an array, so the sums do not wrap.
//
// A fact only ever bounds its innermost variable. A proof therefore holds wherever the variables
// that it uses are in scope, and a reduction may be moved out of a condition without one.
class IndexProver {
 public:
  // The factor of each term: variables count up from 1 as they nest, 0 is the constant, and sizes
  // are below it.
  using Sum = std::map<int, int64_t>;
  struct Facts {
    std::map<int, int> terms;          // by variable
    std::vector<double> limits = {1};  // by term: at least its magnitude
    std::vector<Sum> non_negative;
  };

  explicit IndexProver(const Program& program);

  // Both add what holds inside, and are called from the outside in.
  void Assume(const Range& range, Facts& facts) const;
  void Assume(const ExprPtr& condition, Facts& facts, bool holds = true) const;

  // Whether `position` is at least 0 and below the size `dim`.
  bool InRange(const ExprPtr& position, int dim, const Facts& facts) const;

 private:
  Sum SumOfDim(int dim) const;
  std::optional<Sum> SumOf(const ExprPtr& expr, const Facts& facts) const;

  const Program& program_;
  std::map<int, int> dim_of_extent_;  // one that is the extent plus a constant
};

}  // namespace reprise
