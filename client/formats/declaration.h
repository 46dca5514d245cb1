// What a file is converted to.
#pragma once

#include <string>
#include <vector>

#include "client/formats/array.h"

namespace reprise::formats {

struct Declaration {
  // Only its element type counts.
  Values like;
  size_t rank = 0;
  bool sparse = false;
  // The shape as the description spells it, such as {"n", "n"}, if that is known.
  std::vector<std::string> extents = {};
  // The file decides instead. NumPy's keep their type and shape. Of others, the type is that of
  // `like`, and one row or one column is a vector.
  bool open = false;
};

template <typename T>
Declaration Dense(size_t rank) {
  return {std::vector<T>(), rank};
}

template <typename T>
Declaration Sparse() {
  return {std::vector<T>(), 2, true};
}

}  // namespace reprise::formats
