#include "server/compiler/check/blocks.h"

#include <set>
#include <utility>

#include "server/compiler/check/expressions/arithmetic.h"
#include "server/compiler/check/expressions/conversions.h"
#include "server/compiler/check/expressions/expressions.h"
#include "server/compiler/check/expressions/ranges.h"
#include "server/compiler/check/slips.h"
#include "server/compiler/check/statements.h"

namespace reprise {
namespace {

class BlockChecker {
 public:
  BlockChecker(Scope& scope, const Locator& where, int number)
      : scope_(scope), where_(where), number_(number) {}

  absl::StatusOr<Steps> Sequence(const std::vector<StatementSyntax>& statements) {
    Steps steps;
    for (const StatementSyntax& statement : statements) {
      scope_.MoveTo(absl::StrCat(where_(statement.text), ": ", Excerpt(statement.text)));
      ASSIGN_OR_RETURN(Step step, One(statement, steps));
      steps.push_back(std::move(step));
    }
    return steps;
  }

  void WarnOfUnreadLocals() {
    for (const auto& [name, local] : variables_) {
      if (!scope_.locals_read.contains(name) && !name.starts_with('_'))
        scope_.Warn(absl::StrCat(Quoted(name), " is never read"), local.place);
    }
  }

 private:
  struct Local {
    int variable;
    int place;  // of its first assignment
  };

  using Locals = decltype(Scope::locals);

  void Assign(const std::string& name, const Operand& value) {
    if (scope_.locals.insert_or_assign(name, value).second) assigned_.push_back(name);
  }

  // Takes away the locals that have come into force since `assigned_` had `count`.
  Locals Forget(size_t count) {
    Locals gone;
    for (; assigned_.size() > count; assigned_.pop_back())
      gone.insert(scope_.locals.extract(assigned_.back()));
    return gone;
  }

  // What must come before the step is added to `steps`.
  absl::StatusOr<Step> One(const StatementSyntax& syntax, Steps& steps) {
    if (syntax.kind == StatementSyntax::kIf) return If(syntax);
    if (syntax.kind == StatementSyntax::kFor) return For(syntax, steps);
    if (syntax.kind == StatementSyntax::kAssign) {
      WarnOfReversedOperator(scope_, syntax);
      return syntax.target.kind == Syntax::kName ? Set(syntax) : Store(syntax);
    }
    if (loops_ == 0)
      return Invalid("`break` ends a sequential `for`; the items of a prange all run");
    return Step{step::Break{}};
  }

  // Afterwards, the locals in force are those that both sides assign.
  absl::StatusOr<Step> If(const StatementSyntax& syntax) {
    ASSIGN_OR_RETURN(const Operand condition, CheckScalar(scope_, syntax.value));
    const size_t before = assigned_.size();
    ASSIGN_OR_RETURN(Steps then, Sequence(syntax.body));
    const Locals in_then = Forget(before);
    ASSIGN_OR_RETURN(Steps otherwise, Sequence(syntax.otherwise));
    for (const auto& [name, local] : Forget(before)) {
      if (in_then.contains(name)) Assign(name, local);
    }
    return Step{step::If{TruthOf(scope_, condition), std::move(then), std::move(otherwise)}};
  }

  absl::StatusOr<Step> For(const StatementSyntax& syntax, Steps& steps) {
    if (syntax.value.token == "prange")
      return Invalid("prange blocks do not nest; use range inside one");
    if (scope_.locals.contains(syntax.token))
      return Invalid(Quoted(syntax.token), " is already in use in this block");
    const auto pin = [&](const ArrayPtr& bound) {
      const int variable = scope_.NewVariable();
      steps.push_back({step::Set{variable, bound}});
      return arrays::Local(variable);
    };
    ASSIGN_OR_RETURN(const CountedRange counted, CheckRange(scope_, syntax.value, "range", pin));
    const size_t before = assigned_.size();
    Assign(std::string(syntax.token), counted.Name());
    ++loops_;
    ASSIGN_OR_RETURN(Steps body, Sequence(syntax.body));
    --loops_;
    Forget(before);
    scope_.finished_indices.emplace(syntax.token);
    return Step{step::For{counted.variable, counted.begin, counted.end, std::move(body)}};
  }

  absl::StatusOr<Operand> NewValue(const StatementSyntax& syntax) {
    ASSIGN_OR_RETURN(Operand value, CheckScalar(scope_, syntax.value));
    if (syntax.token == "=") return value;
    // Updating a local is no use of it.
    const bool unread =
        syntax.target.kind == Syntax::kName && !scope_.locals_read.contains(syntax.target.token);
    ASSIGN_OR_RETURN(const Operand old, CheckScalar(scope_, syntax.target));
    if (unread) scope_.locals_read.erase(std::string(syntax.target.token));
    return ApplyBinary(scope_, FunctionOfAssignment(syntax), old, value);
  }

  absl::StatusOr<Step> Set(const StatementSyntax& syntax) {
    const std::string name(syntax.target.token);
    if (const auto local = scope_.locals.find(name);
        local != scope_.locals.end() && local->second.strength == Strength::kWeak) {
      return Invalid(Quoted(name), " is a loop's index, so it cannot be assigned");
    }
    if (scope_.Find(name)) {
      return Invalid("all items would assign ", Quoted(name),
                     ", which belongs to the whole graph; store to an element, use sum(...), or "
                     "give the local another name");
    }
    ASSIGN_OR_RETURN(const Operand value, NewValue(syntax));
    Type& widest = scope_.temporary_types.emplace(absl::StrCat(number_, " ", name), value.type())
                       .first->second;
    const Type type = Wider(widest, value.type());
    scope_.types_changed |= std::exchange(widest, type) != type;
    const int id = variables_.try_emplace(name, Local{scope_.NewVariable(), scope_.place_index()})
                       .first->second.variable;
    if (variables_.size() > kMaxLocals)
      return Invalid("the block has more locals than the limit of ", kMaxLocals);
    Assign(name, FirmOperand(arrays::Local(id, type)));
    return Step{step::Set{id, arrays::Cast(value.value, type)}};
  }

  absl::StatusOr<Step> Store(const StatementSyntax& syntax) {
    if (syntax.target.kind != Syntax::kSubscript)
      return Invalid("a block assigns locals and single elements, not ",
                     Quoted(syntax.target.text));
    RETURN_IF_ERROR(CheckWritable(scope_, syntax.target.children[0]).status());
    ASSIGN_OR_RETURN(Operand target, CheckScalar(scope_, syntax.target));
    const bool adds = syntax.token == "+=" || syntax.token == "-=";
    ASSIGN_OR_RETURN(const Operand value,
                     adds ? CheckScalar(scope_, syntax.value) : NewValue(syntax));
    const Type type = adds && value.type() == Type::kBool ? Type::kI64 : value.type();
    RETURN_IF_ERROR(PrepareStore(scope_, target, type, value.strength));
    if (!adds) return Step{step::Store{target.value, Convert(scope_, value.value, target.type())}};
    const Function function = FunctionOfAssignment(syntax);
    if (!IsFloat(target.type()) && CommonType(target, value) != target.type()) {
      const int site =
          scope_.NewSite(absl::StrCat("the value $2 does not fit ", NameOf(target.type())));
      return Step{step::Accumulate{target.value, arrays::Cast(value.value, AccumulatorOf(type)),
                                   function, site}};
    }
    ArrayPtr addend = Wrap(scope_, value, target.type());
    if (function == Function::kSubtract)
      addend = arrays::Apply(Function::kNegate, target.type(), {addend});
    return Step{step::Accumulate{target.value, addend}};
  }

  Scope& scope_;
  const Locator& where_;
  const int number_;  // tells this block's locals from those of others
  std::map<std::string, Local> variables_;
  std::vector<std::string> assigned_;  // the locals in force, oldest first
  int loops_ = 0;
};

// A transpose is refreshed after the block, so inside it would miss the item's own stores.
absl::Status RefuseStaleTranspose(const Program& program, const Statement& block) {
  std::set<int> transposed;
  VisitArrays(block, [&](const ArrayPtr& array, bool) {
    Visit(array, [&](const Array& part) {
      const auto* matrix = part.As<op::Matrix>();
      if (matrix != nullptr && matrix->transposed) transposed.insert(matrix->symbol);
    });
  });
  for (int id : WrittenBy(block)) {
    if (!transposed.contains(program.symbols[id].matrix)) continue;
    return Invalid("one block cannot both store to ", Quoted(program.symbols[id].name),
                   " and use the transpose; split it in two");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckBlock(Scope& scope, const Locator& where, const StatementSyntax& syntax,
                        Compute& compute) {
  if (syntax.kind != StatementSyntax::kFor || syntax.value.token != "prange") {
    return Invalid(
        "`if`, `break` and `for ... in range` belong in a `for ... in prange(...)` block; outside "
        "one, use a branch node, a loop node or `a if c else b`");
  }
  // The items may write what the bounds read.
  const auto pin = [&](const ArrayPtr& bound) {
    const int symbol = scope.Add({.name = "bound", .type = Type::kI64, .hidden = true});
    ArrayPtr held = WholeOf(scope.program.symbols, symbol);
    compute.statements.push_back({Update{held, bound}, Excerpt(syntax.text)});
    return held;
  };
  ASSIGN_OR_RETURN(const CountedRange counted, CheckRange(scope, syntax.value, "prange", pin));
  scope.locals[std::string(syntax.token)] = counted.Name();
  BlockChecker checker(scope, where, scope.blocks++);
  ASSIGN_OR_RETURN(Steps body, checker.Sequence(syntax.body));
  checker.WarnOfUnreadLocals();
  scope.locals.clear();
  scope.locals_read.clear();
  scope.finished_indices.clear();
  compute.statements.push_back(
      {Parallel{{counted.variable, counted.begin, counted.end, std::move(body)}},
       Excerpt(syntax.text)});
  return RefuseStaleTranspose(scope.program, compute.statements.back());
}

}  // namespace reprise
