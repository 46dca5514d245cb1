// Arrays that trade their variables in each pass of a loop stay where they are; see Rotation.
#pragma once

#include <vector>

#include "server/compiler/python/trace/join.h"

namespace reprise::python {

// While it lives, the arrays of the header's cycles are reached only by their names.
class Loan {
 public:
  Loan(Tracer& t, Header& header);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { End(); }

  bool Holds(const Storage* storage) const;
  // Adds what comes before the loop, and what ends a pass.
  void Count(const ItemsPtr& before, const ItemsPtr& pass);
  // Adds what each way out of the loop ends with. The names are then arrays like any other.
  void Return(const std::vector<ItemsPtr>& exits);

 private:
  void End();

  Tracer& t_;
  Header& header_;
  std::vector<StoragePtr> lent_;
};

}  // namespace reprise::python
