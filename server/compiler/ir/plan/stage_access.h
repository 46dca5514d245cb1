// What the stages of a plan touch and compute.
#pragma once

#include <cstdint>
#include <functional>

#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// The operations for one element, with each fold's term counted once.
int64_t WorkOf(const FusedLoop& fused);

// Calls `visit` on each kLoad of a stage, with the op it is in (null in the exit) and whether it is
// a store.
void VisitAccesses(const Plan& plan, int stage,
                   const std::function<void(const Expr&, const Op*, bool)>& visit);

}  // namespace reprise
