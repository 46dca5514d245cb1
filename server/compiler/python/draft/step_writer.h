// Writes items as the steps of a block, which one thread runs in order.
#pragma once

#include <map>

#include "server/compiler/python/draft/drafter.h"
#include "server/compiler/python/draft/independence.h"

namespace reprise::python {

class StepWriter {
 public:
  // Each scalar that `loop` assigns becomes a local.
  StepWriter(Drafter& drafter, const Item& loop);

  // For a `prange` whose items `variable` counts.
  void ShareAmongItems(const Independence& independence, int variable, int most_items);

  void Write(const Items& items, Steps& out);
  // The test that starts a pass of the loop, and its body.
  void WritePass(const Item& loop, Steps& out);
  // `array` in terms of the block's locals and the item's own arrays.
  ArrayPtr Localised(const ArrayPtr& array);

  std::map<int, ArrayPtr> locals;  // by symbol
  // A jump out of the block sets `exit` to the label's number here, and goes to `end`.
  std::map<int, int> exits;
  const ArrayPtr exit;
  const int end;
  ArrayPtr work;  // if set, the passes of inner loops are added to it

 private:
  void Write(const Item& item, Steps& out);
  void WriteStatement(const Statement& statement, Steps& out);
  // Stores or adds each element of `value`.
  void WriteElements(const ArrayPtr& target, const ArrayPtr& value, bool adds, Steps& out);
  void MakeLocal(int symbol);
  int Localised(int dim);

  Drafter& drafter_;
  Program& program_;
  Symbols labels_;
  Symbols accumulated_;
  ArrayPtr item_;
  int most_items_ = kNone;
  std::map<int, int> dims_;
};

// The step that gives a local a value.
Step Setting(const ArrayPtr& local, ArrayPtr value);

}  // namespace reprise::python
