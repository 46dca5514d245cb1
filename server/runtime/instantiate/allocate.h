// The step after Choose: makes the arrays that the arguments left out. It comes before Compile, so
// that sizes which do not fit the device are refused at once.
#pragma once

#include <map>

#include "server/runtime/instantiate/binding.h"
#include "server/runtime/instantiate/choose.h"

namespace reprise {

struct Allocated {
  Binding binding;                        // no buffer is null, but the new ones are not yet filled
  std::map<int, const DeviceRows*> rows;  // by the symbol of each part that the plan reads

  Buffer& BufferOf(const Symbol& symbol) const {
    return *binding.buffers.find(symbol.name)->second.buffer;
  }
};

absl::StatusOr<Allocated> Allocate(Queue& queue, const Chosen& chosen, Binding binding);

}  // namespace reprise
