#include "server/compiler/check/scope.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "server/base/suggest.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/syntax/lexer.h"

namespace reprise {
namespace {

using Linear = std::map<std::string, int64_t>;

// Equal for equal trees. A parameter's or an extent's is its symbol's number.
std::string KeyOf(const ExprPtr& expr) {
  if (expr->kind == Expr::kHost) return absl::StrCat(expr->id);
  std::string key = absl::StrCat("(", expr->kind, expr->name, ":", expr->bits);
  for (const ExprPtr& arg : expr->args) absl::StrAppend(&key, " ", KeyOf(arg));
  Budget::Spend(10 + key.size() / 32);
  return key + ")";
}

bool IsNumber(const Linear& form) { return form.size() == form.count(""); }
int64_t NumberIn(const Linear& form) { return form.contains("") ? form.at("") : 0; }

// a + factor * b, unless that overflows.
std::optional<Linear> Combine(Linear a, int64_t factor, const Linear& b) {
  for (auto [term, multiple] : b) {
    Budget::Spend(20 + term.size() / 8);
    if (__builtin_mul_overflow(multiple, factor, &multiple) ||
        __builtin_add_overflow(a[term], multiple, &a[term])) {
      return std::nullopt;
    }
    if (a[term] == 0) a.erase(term);
  }
  return a;
}

Linear LinearOf(const ExprPtr& expr) {
  std::optional<Linear> form;
  if (expr->kind == Expr::kConstant) {
    form = Combine({}, expr->bits, {{"", 1}});
  } else if (expr->name == "Add" || expr->name == "Subtract") {
    form = Combine(LinearOf(expr->args[0]), expr->name == "Add" ? 1 : -1, LinearOf(expr->args[1]));
  } else if (expr->name == "Multiply") {
    const Linear a = LinearOf(expr->args[0]);
    const Linear b = LinearOf(expr->args[1]);
    if (IsNumber(a)) form = Combine({}, NumberIn(a), b);
    if (IsNumber(b)) form = Combine({}, NumberIn(b), a);
  }
  return form ? *form : Linear{{KeyOf(expr), 1}};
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

std::optional<int> Scope::Find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? std::nullopt : std::optional(found->second);
}

bool Scope::IsNewName(std::string_view name) const {
  return !Find(name) && !locals.contains(name) && name != "iteration" && name != "True" &&
         name != "False";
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

int Scope::InternDim(const ExprPtr& expr, std::string_view text) {
  const Linear form = LinearOf(expr);
  const auto [entry, added] = dim_ids_.emplace(form, program.dims.size());
  if (!added) return entry->second;
  int64_t bytes = 4 * sizeof(Dim) + text.size();
  for (const auto& term : form) bytes += 2 * (128 + term.first.size());
  Budget::Hold(bytes);
  Dim dim{
      .expr = expr, .text = std::string(text), .group = entry->second, .offset = NumberIn(form)};
  if (form.size() == form.count("") + 1 && form.rbegin()->first[0] != '(') {
    dim.extent = std::stoi(form.rbegin()->first);
    dim.factor = form.rbegin()->second;
  }
  program.dims.push_back(std::move(dim));
  dim_forms_.push_back(form);
  return entry->second;
}

int Scope::FindDim(const ExprPtr& expr) const {
  const auto found = dim_ids_.find(LinearOf(expr));
  return found == dim_ids_.end() ? kNone : found->second;
}

bool Scope::IsPastTheEnd(const ExprPtr& position, int dim) const {
  const std::optional<Linear> excess = Combine(LinearOf(position), -1, dim_forms_[dim]);
  return excess && IsNumber(*excess) && NumberIn(*excess) >= 0;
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
    if (difference && IsNumber(*difference)) return mismatch();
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

void Scope::GroupDims() {
  std::vector<Dim>& dims = program.dims;
  const auto root = [&](int dim) {
    while (dims[dim].group != dim) dim = dims[dim].group = dims[dims[dim].group].group;
    return dim;
  };
  for (const Constraint& constraint : program.constraints) {
    const int a = root(constraint.left);
    const int b = root(constraint.right);
    dims[std::max(a, b)].group = std::min(a, b);
  }
  for (size_t dim = 0; dim < dims.size(); ++dim) dims[dim].group = root(dim);
}

}  // namespace reprise
