// The ways in which a fused loop can go through its domain, other than element by element.
#pragma once

#include <map>
#include <variant>
#include <vector>

#include "server/compiler/ir/element/op.h"
#include "server/compiler/ir/element/scale.h"

namespace reprise {

// The part of the domain in which no index wraps around or fails, and no edge's condition holds.
struct Interior {
  // value >= limit, or value < limit. With `along_row`, the last axis is added to the value.
  struct Bound {
    ExprPtr value;
    ExprPtr limit;
    bool below;
    bool along_row;
  };
  std::vector<Bound> bounds;
  std::vector<Op> ops;  // what the loop's come to in there
  int rows = 1;         // on a GPU, how many a thread walks down
};

// Dense products, computed a tile of the last two axes at a time.
struct Products {
  struct Product {
    ExprPtr fold;
    Factors factors;
    ExprPtr end;  // of the steps to take
  };
  std::vector<Product> products;
};

// On a CPU: the folds of neighbouring elements, the *lanes*, take each step together.
struct CrossFolds {
  static constexpr int64_t kLightTerm = 24;  // a size up to which memory bounds its speed
  // Folds over the same ranges.
  struct Bundle {
    std::vector<ExprPtr> folds;  // as the ops have them
    // The same with the first one's variables, and one for each position on the inner axis.
    std::vector<ExprPtr> copies;
    ExprPtr condition;  // under which an element needs them; null for always
    int ops = 0;        // they use the results of that many of the loop's ops
  };
  enum Lanes {
    kRow,      // a whole row, whose length is fixed
    kStrip,    // a full strip, even at the end of a row: what they load is fetched beforehand
    kStretch,  // a long piece of a row
    kStreams,  // a few elements, whose terms are neighbours in memory and so go in strips
  };
  std::vector<Bundle> bundles;
  Lanes lanes = kStretch;
  int inner = 0;  // if the lanes run along the last axis but one: the fixed length of the last
};

// On a CPU: the rows have a fixed length.
struct ShortRows {};

// Of a prange block: each thread, or each block of a GPU, adds to copies of its own.
struct PrivateSums {
  std::map<int, int64_t> arrays;  // where in the workspace, in words
};

using LoopShape =
    std::variant<std::monostate, Interior, Products, CrossFolds, ShortRows, PrivateSums>;

}  // namespace reprise
