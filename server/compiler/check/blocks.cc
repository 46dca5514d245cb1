#include "server/compiler/check/blocks.h"

#include <set>
#include <utility>

#include "server/compiler/check/arithmetic.h"
#include "server/compiler/check/expressions.h"
#include "server/compiler/check/slips.h"
#include "server/compiler/check/statements.h"

namespace reprise {
namespace {

class BlockChecker {
 public:
  BlockChecker(Scope& scope, const Locator& where, int number)
      : scope_(scope), where_(where), number_(number) {}

  absl::StatusOr<ExprPtr> Sequence(const std::vector<StatementSyntax>& statements) {
    std::vector<ExprPtr> steps;
    for (const StatementSyntax& statement : statements) {
      scope_.MoveTo(absl::StrCat(where_(statement.text), ": ", Excerpt(statement.text)));
      ASSIGN_OR_RETURN(steps.emplace_back(), One(statement));
    }
    return Make({.kind = Expr::kSequence, .args = std::move(steps)});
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

  absl::StatusOr<ExprPtr> One(const StatementSyntax& syntax) {
    if (syntax.kind == StatementSyntax::kIf) return If(syntax);
    if (syntax.kind == StatementSyntax::kFor) return For(syntax);
    if (syntax.kind == StatementSyntax::kAssign) {
      WarnOfReversedOperator(scope_, syntax);
      return syntax.target.kind == Syntax::kName ? Set(syntax) : Store(syntax);
    }
    if (loops_ == 0)
      return Invalid("`break` ends a sequential `for`; the items of a prange all run");
    return Make({.kind = Expr::kBreak});
  }

  // Afterwards, the locals in force are those that both sides assign.
  absl::StatusOr<ExprPtr> If(const StatementSyntax& syntax) {
    ASSIGN_OR_RETURN(const Operand condition, CheckScalar(scope_, syntax.value));
    const size_t before = assigned_.size();
    ASSIGN_OR_RETURN(const ExprPtr then, Sequence(syntax.body));
    const Locals in_then = Forget(before);
    ASSIGN_OR_RETURN(const ExprPtr otherwise, Sequence(syntax.otherwise));
    for (const auto& [name, local] : Forget(before)) {
      if (in_then.contains(name)) Assign(name, local);
    }
    return Make({.kind = Expr::kIf, .args = {TruthOf(scope_, condition), then, otherwise}});
  }

  absl::StatusOr<ExprPtr> For(const StatementSyntax& syntax) {
    if (syntax.value.token == "prange")
      return Invalid("prange blocks do not nest; use range inside one");
    if (scope_.locals.contains(syntax.token))
      return Invalid(Quoted(syntax.token), " is already in use in this block");
    std::vector<ExprPtr> steps;
    const auto pin = [&](const ExprPtr& bound) {
      steps.push_back(Make({.kind = Expr::kSet, .id = scope_.NewVariable(), .args = {bound}}));
      return Variable(steps.back()->id);
    };
    ASSIGN_OR_RETURN(const CountedRange counted, CheckRange(scope_, syntax.value, "range", pin));
    const size_t before = assigned_.size();
    Assign(std::string(syntax.token), {counted.value});
    ++loops_;
    ASSIGN_OR_RETURN(const ExprPtr body, Sequence(syntax.body));
    --loops_;
    Forget(before);
    scope_.finished_indices.emplace(syntax.token);
    steps.push_back(Make({.kind = Expr::kFor, .args = {body}, .ranges = {counted.range}}));
    return Make({.kind = Expr::kSequence, .args = std::move(steps)});
  }

  absl::StatusOr<Operand> NewValue(const StatementSyntax& syntax) {
    ASSIGN_OR_RETURN(Operand value, CheckScalar(scope_, syntax.value));
    if (syntax.token == "=") return value;
    // Updating a local is no use of it.
    const bool unread =
        syntax.target.kind == Syntax::kName && !scope_.locals_read.contains(syntax.target.token);
    ASSIGN_OR_RETURN(const Operand old, CheckScalar(scope_, syntax.target));
    if (unread) scope_.locals_read.erase(std::string(syntax.target.token));
    return ApplyBinary(scope_, syntax.token.substr(0, 1), old, value);
  }

  absl::StatusOr<ExprPtr> Set(const StatementSyntax& syntax) {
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
    Assign(name, {.expr = Leaf(Expr::kVariable, type, id), .strength = Strength::kScalar});
    return Make({.kind = Expr::kSet, .type = type, .id = id, .args = {Cast(value.expr, type)}});
  }

  absl::StatusOr<ExprPtr> Store(const StatementSyntax& syntax) {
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
    if (!adds)
      return Make({.kind = Expr::kStore,
                   .args = {target.expr, Convert(scope_, value.expr, target.type())}});
    if (!IsFloat(target.type()) && CommonType(target, value) != target.type()) {
      const int site =
          scope_.NewSite(absl::StrCat("the value $2 does not fit ", NameOf(target.type())));
      return Make(
          {.kind = Expr::kAccumulate,
           .site = site,
           .name = syntax.token == "+=" ? "Add" : "Subtract",
           .args = {target.expr, Cast(value.expr, type == Type::kU64 ? type : Type::kI64)}});
    }
    ExprPtr addend = Wrap(scope_, value, target.type());
    if (syntax.token == "-=") addend = Call("Negate", target.type(), {addend});
    return Make({.kind = Expr::kAccumulate, .args = {target.expr, addend}});
  }

  Scope& scope_;
  const Locator& where_;
  const int number_;  // tells this block's locals from those of others
  std::map<std::string, Local> variables_;
  std::vector<std::string> assigned_;  // the locals in force, oldest first
  int loops_ = 0;
};

// A transpose is refreshed after the block, so inside it would miss the item's own stores.
absl::Status RefuseStaleTranspose(const Program& program, const ExprPtr& body) {
  std::set<int> loaded;
  Visit(body, [&](const ExprPtr& e) {
    if (e->kind == Expr::kLoad) loaded.insert(e->id);
  });
  for (int id : WrittenBy({.value = body})) {
    const int matrix = program.symbols[id].matrix;
    if (matrix == kNone || !loaded.contains(program.symbols[matrix].transposed)) continue;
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
  const auto pin = [&](const ExprPtr& bound) {
    ExprPtr held =
        Leaf(Expr::kScalar, Type::kI64, scope.Add({.name = "bound", .type = Type::kI64}));
    compute.statements.push_back({.target = held, .value = bound, .text = Excerpt(syntax.text)});
    return held;
  };
  ASSIGN_OR_RETURN(CountedRange counted, CheckRange(scope, syntax.value, "prange", pin));
  const int item = std::exchange(counted.range.variable, 0);
  scope.locals[std::string(syntax.token)] = {counted.value};
  BlockChecker checker(scope, where, scope.block_bodies.size());
  ASSIGN_OR_RETURN(const ExprPtr body, checker.Sequence(syntax.body));
  checker.WarnOfUnreadLocals();
  scope.locals.clear();
  scope.locals_read.clear();
  scope.finished_indices.clear();
  RETURN_IF_ERROR(RefuseStaleTranspose(scope.program, body));
  scope.block_bodies.emplace_back(Range{item, counted.range.begin, counted.range.end}, body);
  compute.statements.push_back({.kind = Statement::kBlock,
                                .domain = {counted.range},
                                .value = Substitute(body, {{item, Variable(0)}}),
                                .text = Excerpt(syntax.text)});
  return absl::OkStatus();
}

}  // namespace reprise
