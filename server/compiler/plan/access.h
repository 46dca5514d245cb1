// Which elements an op touches, as far as fusion needs to know.
#pragma once

#include <functional>
#include <string>

#include "server/compiler/plan/plan.h"

namespace reprise {

// Equal for ops that can share one loop.
std::string DomainKey(const Plan& plan, const Op& op);

// If `load` names, for each element of the op's domain, an element that no other one names: a key
// that is equal for equal subscripts. Otherwise empty: it may reach other threads' elements.
std::string OwnKey(const Plan& plan, const Op& op, const Expr& load);

// Calls `visit` on every expression node that is evaluated: all but the target itself.
void VisitOperands(const Op& op, const std::function<void(const ExprPtr&)>& visit);
void VisitOperands(const Exit& exit, const std::function<void(const ExprPtr&)>& visit);

// Calls `visit` on each kLoad that the op stores to.
void VisitTargets(const Op& op, const std::function<void(const Expr&)>& visit);

// Calls `visit` on each kLoad of a stage, with the op it is in (null in the exit) and whether it is
// a store.
void VisitAccesses(const Plan& plan, int stage,
                   const std::function<void(const Expr&, const Op*, bool)>& visit);

}  // namespace reprise
