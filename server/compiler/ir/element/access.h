// Which elements an op touches, as far as fusion needs to know.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/compiler/ir/element/control_flow.h"

namespace reprise {

// Equal for ops that can share one loop.
std::string DomainKey(const Tables& tables, const Op& op);

// If `load` names, for each element of the op's domain, an element that no other one names: a key
// that is equal for equal subscripts. Otherwise empty: it may reach other threads' elements.
std::string OwnKey(const Tables& tables, const Op& op, const Expr& load);

// Whether two expressions are written alike, but for sizes that are equal.
bool AreAlike(const Tables& tables, const ExprPtr& a, const ExprPtr& b);

// Whether `expr` is a kLoad of an array that has the shape of `domain`, at the element itself.
bool IsWhole(const Tables& tables, const std::vector<Range>& domain, const Expr& expr);
// Whether the op is a map that leaves nothing of what its target held.
bool Overwrites(const Tables& tables, const Op& op);

// Replaces each of the op's expressions, its target too, by what `change` makes of it.
void MapExpressions(Op& op, const std::function<ExprPtr(const ExprPtr&)>& change);
void MapExpressions(Exit& exit, const std::function<ExprPtr(const ExprPtr&)>& change);

// Calls `visit` on every expression node that is evaluated: all but the target itself.
void VisitOperands(const Op& op, const std::function<void(const ExprPtr&)>& visit);
void VisitOperands(const Exit& exit, const std::function<void(const ExprPtr&)>& visit);

// Calls `visit` on each kLoad that the op stores to.
void VisitTargets(const Op& op, const std::function<void(const Expr&)>& visit);

bool Writes(const Op& op, int array);
template <typename OpOrExit>
bool Reads(const OpOrExit& reader, int array) {
  bool found = false;
  VisitOperands(reader,
                [&](const ExprPtr& e) { found |= e->kind == Expr::kLoad && e->id == array; });
  return found;
}

}  // namespace reprise
