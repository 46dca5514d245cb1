// The passes over a draft, in their order.
#pragma once

#include "server/compiler/python/draft/drafter.h"

namespace reprise::python {

// Puts views of the complex symbols in place of their halves.
void JoinHalves(Drafter& drafter, Items& items);

// Removes what cannot fail and is never read, and fills in what the other passes need to know of
// liveness. It refuses a kStale that is sure to fail.
void DropDeadItems(Drafter& drafter, Items& items);

// Puts a temporary's value in place of its reads, where that repeats no work worth saving.
void InlineTemporaries(const Program& program, Items& items);

// Makes a store to most of an array one to all of it, where that spares filling or copying it. A
// stencil in place can then swap two arrays.
void WidenWindows(Drafter& drafter, Items& items);

// Has a temporary that ends by being copied live in the copy's memory from the start.
void CoalesceCopies(const Program& program, Items& items);

// Makes blocks of `prange` loops, and of loops over scalars, which then run in one thread.
void FormBlocks(Drafter& drafter, Items& items);

// Runs all of these on the drafter's list.
Nodes NodesOf(Drafter& drafter);

}  // namespace reprise::python
