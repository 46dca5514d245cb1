// The two triangles of a sparse matrix that is said to be symmetric.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/formats/array.h"
#include "client/formats/coordinates.h"
#include "client/formats/input_file.h"
#include "client/formats/number.h"

namespace reprise::formats {

// Whether a matrix whose banner gives a symmetry already has both triangles, as Eigen writes them.
// Refuses the file if they disagree. Entries may also lie on either side, each only once.
template <typename T>
bool HasBothTriangles(const InputFile& file, const Array& matrix, Symmetry symmetry) {
  const bool skew = symmetry == Symmetry::kSkew;
  const auto& [offsets, columns] = *matrix.pattern;
  const auto& values = std::get<std::vector<T>>(matrix.values);
  bool paired = false;
  std::string disagreement;
  for (int64_t i = 0; i < matrix.shape[0]; ++i) {
    for (int64_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      const int64_t j = columns[k];
      if (i == j) continue;
      const auto end = columns.begin() + offsets[j + 1];
      const auto across = std::lower_bound(columns.begin() + offsets[j], end, i);
      const bool found = across != end && *across == i;
      const T other = found ? values[across - columns.begin()] : T{0};
      paired = paired || (found && other != T{0} && values[k] != T{0});
      const Wide<T> expected =
          skew ? -Wide<T>(other)
               : Wide<T>(symmetry == Symmetry::kHermitian ? Conjugate(other) : other);
      const bool agree = Wide<T>(values[k]) == expected ||
                         (std::isnan(std::real(values[k])) && std::isnan(std::real(other)));
      if (agree || !disagreement.empty()) continue;
      disagreement = absl::StrCat("(", i + 1, ", ", j + 1, ") is ");
      AppendNumber(disagreement, values[k]);
      absl::StrAppend(&disagreement, " and (", j + 1, ", ", i + 1, ") is ");
      AppendNumber(disagreement, other);
    }
  }
  if (paired && !disagreement.empty()) {
    file.FailAt(0, absl::StrCat("the file gives both triangles, but they are not ",
                                skew ? "skew-symmetric: " : "symmetric: ", disagreement,
                                "; if the entries are right, write \"general\" in the banner"));
  }
  return paired;
}

}  // namespace reprise::formats
