// The algebra between two levels of smoothed aggregation.
#pragma once

#include "server/backend/set_up.h"
#include "server/ops/preconditioners/aggregates.h"

namespace reprise {

// Vectors that A nearly takes to 0, side by side. The next level can represent them exactly.
struct NullSpace {
  Charged<double> rows;
  int count;
};

// 0 for a diagonal entry of 0.
Charged<double> InverseDiagonal(Workshop& shop, const Csr<double>& a);

// A little above the largest eigenvalue of A with its rows divided by their diagonal entries.
double SpectralRadius(Workshop& shop, const Csr<double>& a,
                      const Charged<double>& inverse_diagonal);

// Its values fit an F32. `space` becomes that of the next level.
Csr<double> Prolongator(Workshop& shop, const Csr<double>& a,
                        const Charged<double>& inverse_diagonal, double radius,
                        const Aggregates& aggregates, NullSpace& space);

// r @ a @ p
Csr<double> TripleProduct(Workshop& shop, const Csr<double>& r, const Csr<double>& a,
                          const Csr<double>& p);

// Dense. Where A is singular, it treats the null space as a smoother would.
Charged<double> DenseInverse(Workshop& shop, const Csr<double>& a,
                             const Charged<double>& inverse_diagonal);

}  // namespace reprise
