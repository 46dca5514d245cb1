#include "server/compiler/check/fields.h"

#include "server/compiler/check/expressions/expressions.h"
#include "server/compiler/check/statements.h"
#include "server/compiler/ir/host_eval.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

absl::StatusOr<int> CheckArrayField(Scope& scope, std::string_view field, std::string_view name,
                                    bool written) {
  ASSIGN_OR_RETURN(const Operand array, CheckNamedArray(scope, field, name, written));
  return SymbolUnder(*array.value);
}

absl::StatusOr<ExprPtr> CheckHostValue(Scope& scope, std::string_view field, std::string_view text,
                                       bool integer, std::string_view advice) {
  const auto check = [&]() -> absl::StatusOr<ExprPtr> {
    ASSIGN_OR_RETURN(const Syntax syntax, ParseExpression(text));
    ASSIGN_OR_RETURN(const Operand value, CheckScalar(scope, syntax));
    ExprPtr expr = scope.OnHost(value.value);
    if (expr && (integer ? IsHostInteger(expr) : IsHostNumber(expr))) return expr;
    return Invalid("it must be ", integer ? "integer " : "", "arithmetic on parameters and extents",
                   advice);
  };
  absl::StatusOr<ExprPtr> value = check();
  return value.ok() ? value : Within(absl::StrCat(field, " ", Excerpt(text)), value.status());
}

}  // namespace reprise
