// Groups the unknowns of one level of multigrid, each group to become one node of the next.
#pragma once

#include <cstdint>

#include "server/backend/set_up.h"

namespace reprise {

struct Aggregates {
  explicit Aggregates(Workshop& shop) : strong(&shop), of_row(&shop) {}

  Charged<uint8_t> strong;  // by entry of the matrix: whether it joins two unknowns
  int block = 0;            // the rows of one node, which stay together
  Charged<int32_t> of_row;  // kNone for one that is joined to no other
  int64_t count = 0;
};

// How many consecutive rows reach the same nodes, as a point's displacements do. Mostly 1.
int BlockOf(const Csr<double>& a);

// With `filter`, small entries join nothing. It keeps the aggregates if the same entries are strong
// as before, for which `a` must have the same pattern; and says whether it has.
bool Aggregate(Workshop& shop, const Csr<double>& a, const Charged<double>& inverse_diagonal,
               int block, bool filter, Aggregates& aggregates);

}  // namespace reprise
