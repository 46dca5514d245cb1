// Checks the assignments of a `compute` node.
#pragma once

#include <string_view>

#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// All of an array that may be assigned: a buffer, an assigned temporary or a matrix's `data`.
absl::StatusOr<Operand> CheckWritable(Scope& scope, const Syntax& syntax);
// The stored array, or scalar, that a node's `field` names.
absl::StatusOr<Operand> CheckNamedArray(Scope& scope, std::string_view field, std::string_view name,
                                        bool written);
// Widens `target`, if it is a temporary, so that it can take a value of this type. Fails if the
// value needs a cast.
absl::Status PrepareStore(Scope& scope, Operand& target, Type type, Strength strength);

// Makes the temporary `name` if it is new.
absl::StatusOr<int> DeclareTemporary(Scope& scope, std::string_view name, const Operand& value);

absl::StatusOr<Statement> CheckAssignment(Scope& scope, const StatementSyntax& syntax);

}  // namespace reprise
