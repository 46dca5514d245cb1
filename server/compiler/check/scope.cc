#include "server/compiler/check/scope.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_join.h"
#include "server/base/suggest.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/host_eval.h"
#include "server/compiler/lower/expand.h"
#include "server/compiler/syntax/lexer.h"

namespace reprise {
namespace {

// Equal for equal trees.
std::string KeyOf(const ExprPtr& expr) {
  if (expr->kind == Expr::kHost) return absl::StrCat(expr->id);
  std::string key = absl::StrCat("(", expr->kind, " ", expr->function, ":", expr->bits);
  for (const ExprPtr& arg : expr->args) absl::StrAppend(&key, " ", KeyOf(arg));
  Budget::Spend(10 + key.size() / 32);
  return key + ")";
}

}  // namespace

int Scope::Add(Symbol symbol) {
  // With its copy in the plan, and its entries in the maps of both.
  Budget::Hold(4 * (sizeof(Symbol) + symbol.name.size()));
  program.symbols.push_back(std::move(symbol));
  return program.symbols.size() - 1;
}

absl::StatusOr<int> Scope::Declare(Symbol symbol) {
  if (!IsName(symbol.name)) {
    return Invalid(Quoted(symbol.name), " cannot be a name: use up to ", kMaxNameLength,
                   " letters, digits and _, starting with no digit, and no keyword");
  }
  const int id = program.symbols.size();
  if (!names_.emplace(symbol.name, id).second)
    return Invalid(Quoted(symbol.name), " is declared twice");
  if (symbol.role == Symbol::kTemporary || symbol.role == Symbol::kParam)
    unread[id] = place_index();
  if (symbol.role != Symbol::kTemporary) program.inputs.emplace(symbol.name, id);
  return Add(std::move(symbol));
}

std::string Scope::NameAfresh(int symbol, std::string_view stem) {
  std::string name = absl::StrCat(stem, symbol);
  while (!names_.emplace(name, symbol).second) name += "_";
  MarkAssigned(symbol);
  program.symbols[symbol].name = stem;
  return name;
}

std::optional<int> Scope::Find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? std::nullopt : std::optional(found->second);
}

bool Scope::IsNewName(std::string_view name) const {
  return !Find(name) && !locals.contains(name) && name != "iteration" && name != "True" &&
         name != "False";
}

bool Scope::IsComplex(std::string_view name) const {
  const std::optional<int> id = Find(name);
  return (id && program.symbols[*id].complex) ||
         temporary_types.contains(absl::StrCat(name, ".imag"));
}

absl::Status Scope::RefuseComplex(std::string_view name) const {
  if (!IsComplex(name)) return absl::OkStatus();
  return Invalid(
      Quoted(name),
      " is complex, so it can be used only in a statement of a `compute` node, outside any block; "
      "keep what is needed here in a real temporary");
}

std::string Scope::Suggest(std::string_view name, const std::vector<std::string_view>& also) const {
  std::vector<std::string_view> candidates = also;
  for (const auto& entry : names_) candidates.push_back(entry.first);
  for (const auto& entry : locals) candidates.push_back(entry.first);
  return DidYouMean(name, candidates);
}

void Scope::MarkAssigned(int symbol) {
  if (assigned_.insert(symbol).second) trail_.push_back(symbol);
}

std::set<int> Scope::Rollback(size_t checkpoint) {
  std::set<int> undone(trail_.begin() + checkpoint, trail_.end());
  for (int symbol : undone) assigned_.erase(symbol);
  trail_.resize(checkpoint);
  return undone;
}

void Scope::MoveTo(std::string place) {
  // The place is that of a statement or a node, which holds some of the text again.
  program.places.push_back(std::move(place));
  Budget::Spend(100);
  Budget::Hold(sizeof(Node) + 2 * program.places.back().size());
}

void Scope::Warn(std::string_view what, int place) {
  if (warnings_full()) return;
  std::vector<std::string>& warnings = program.warnings;
  std::string text = absl::StrCat(program.places[place == kNone ? place_index() : place], ": ",
                                  warnings.size() < kMaxWarnings
                                      ? what
                                      : "more warnings follow from here on, and are not shown");
  if (std::ranges::count(warnings, text) == 0) warnings.push_back(std::move(text));
}

int Scope::NewSite(std::string what) {
  Budget::Hold(2 * sizeof(Site) + what.size());
  program.sites.push_back({place_index(), std::move(what)});
  return program.sites.size() - 1;
}

ExprPtr Scope::OnHost(const ArrayPtr& array) {
  return array->on_host ? Expander(program.symbols, program.dims, program.variables).Scalar(array)
                        : nullptr;
}

ExprPtr Scope::HostInteger(const ArrayPtr& array) {
  ExprPtr expr = OnHost(array);
  return expr && IsHostInteger(expr) ? expr : nullptr;
}

Linear Scope::FormOf(const ExprPtr& expr) {
  return *LinearOf(expr, [this](const ExprPtr& atom) {
    if (atom->kind == Expr::kHost) return Linear::Term(atom->id);
    const auto [term, added] = other_terms_.emplace(KeyOf(atom), -1 - std::ssize(other_terms_));
    if (added) Budget::Hold(128 + 2 * term->first.size());
    return Linear::Term(term->second);
  });
}

int Scope::InternDim(const ExprPtr& expr, std::string_view text) {
  const Linear form = FormOf(expr);
  const auto [entry, added] = dim_ids_.emplace(form, program.dims.size());
  if (!added) return entry->second;
  Budget::Hold(4 * sizeof(Dim) + text.size() + 256 * form.factors.size());
  Dim dim{.expr = expr,
          .text = std::string(text),
          .representative = entry->second,
          .offset = form.constant};
  if (form.factors.size() == 1 && form.factors.begin()->first >= 0)
    std::tie(dim.extent, dim.factor) = *form.factors.begin();
  program.dims.push_back(std::move(dim));
  dim_forms_.push_back(form);
  return entry->second;
}

int Scope::AddLength(int bound, ArrayPtr length) {
  bound = BoundsOf({bound})[0];
  const int id = program.dims.size();
  Budget::Hold(4 * sizeof(Dim) + 256 * dim_forms_[bound].factors.size());
  program.dims.push_back({.expr = program.dims[bound].expr,
                          .text = "up to " + program.dims[bound].text,
                          .representative = id,
                          .offset = program.dims[bound].offset,
                          .length = std::move(length)});
  dim_forms_.push_back(dim_forms_[bound]);
  return id;
}

Shape Scope::BoundsOf(Shape shape) {
  for (int& dim : shape) dim = dim_ids_.at(dim_forms_[dim]);
  return shape;
}

int Scope::FindDim(const ExprPtr& expr) {
  const auto found = dim_ids_.find(FormOf(expr));
  return found == dim_ids_.end() ? kNone : found->second;
}

bool Scope::IsPastTheEnd(const ExprPtr& position, int dim) {
  const std::optional<Linear> excess = Combine(FormOf(position), -1, dim_forms_[dim]);
  return excess && excess->IsNumber() && excess->constant >= 0;
}

absl::Status Scope::RequireEqual(const Shape& a, std::string_view a_text, const Shape& b,
                                 std::string_view b_text) {
  const auto mismatch = [&] {
    return Invalid("shape mismatch: ", Quoted(a_text), " is ", Describe(a), ", but ",
                   Quoted(b_text), " is ", Describe(b));
  };
  if (a.size() != b.size()) return mismatch();
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] == b[axis] || !constrained_.emplace(a[axis], b[axis]).second) continue;
    Budget::Spend(10 * program.dims[a[axis]].expr->size);
    const std::optional<Linear> difference = Combine(dim_forms_[a[axis]], -1, dim_forms_[b[axis]]);
    if (difference && difference->IsNumber()) return mismatch();
    const Constraint& added =
        program.constraints.emplace_back(a[axis], b[axis], place(), Quoted(a_text), Quoted(b_text));
    Budget::Hold(2 * sizeof(added) + added.where.size() + added.left_text.size() +
                 added.right_text.size());
  }
  return absl::OkStatus();
}

std::string Scope::Describe(const Shape& shape) const {
  if (shape.empty()) return "a scalar";
  const auto append = [&](std::string* out, int dim) { out->append(program.dims[dim].text); };
  return absl::StrCat("[", absl::StrJoin(shape, ", ", append), "]");
}

void Scope::UniteDims() {
  std::vector<Dim>& dims = program.dims;
  const auto root = [&](int dim) {
    while (dims[dim].representative != dim)
      dim = dims[dim].representative = dims[dims[dim].representative].representative;
    return dim;
  };
  for (const Constraint& constraint : program.constraints) {
    const int a = root(constraint.left);
    const int b = root(constraint.right);
    dims[std::max(a, b)].representative = std::min(a, b);
  }
  for (size_t dim = 0; dim < dims.size(); ++dim) dims[dim].representative = root(dim);
}

}  // namespace reprise
