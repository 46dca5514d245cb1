// What the checker knows at one point of a description, and the program it is building.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/check/expressions/operand.h"
#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/ir/linear.h"

namespace reprise {

// An array's name for Site::what, which is a format.
inline std::string QuotedInSite(std::string_view text) {
  return Quoted(text.substr(0, std::min<size_t>(text.substr(0, 256).find_first_of("#$"), 256)));
}

class Foreign;

class Scope {
 public:
  // The widest type that each temporary is known to be assigned. A complex one also has NAME.imag.
  using TemporaryTypes = std::map<std::string, Type, std::less<>>;

  Scope(Program& program, TemporaryTypes& types) : program(program), temporary_types(types) {
    program.variables = kMaxAxes;
  }

  // Adds a symbol that no name leads to.
  int Add(Symbol symbol);
  absl::StatusOr<int> Declare(Symbol symbol);
  // Lets a new name, which starts with `stem`, lead to an assigned temporary.
  std::string NameAfresh(int symbol, std::string_view stem);
  std::optional<int> Find(std::string_view name) const;
  // Whether `name`, as a subscript on the left, runs over its axis.
  bool IsNewName(std::string_view name) const;
  bool IsComplex(std::string_view name) const;
  // For the array language, which has no complex numbers.
  absl::Status RefuseComplex(std::string_view name) const;
  // ` (did you mean "q"?)`, or nothing.
  std::string Suggest(std::string_view name, const std::vector<std::string_view>& also = {}) const;

  // Which temporaries are assigned on every path to this point.
  void MarkAssigned(int symbol);
  bool IsAssigned(int symbol) const { return assigned_.contains(symbol); }
  size_t Checkpoint() const { return trail_.size(); }
  // Forgets, and returns, what was first assigned since `checkpoint`.
  std::set<int> Rollback(size_t checkpoint);

  // Names the place that later sites and constraints belong to.
  void MoveTo(std::string place);
  void ReturnTo(int place) { MoveTo(program.places[place]); }
  const std::string& place() const { return program.places.back(); }
  int place_index() const { return program.places.size() - 1; }
  // Adds to program.warnings, at an earlier place or at this one.
  void Warn(std::string_view what, int place = kNone);
  bool warnings_full() const { return program.warnings.size() > kMaxWarnings; }
  int NewSite(std::string what);
  int NewVariable() { return program.variables++; }

  // `array` as an expression for the host, if it is arithmetic on literals, parameters and extents.
  // Else null.
  ExprPtr OnHost(const ArrayPtr& array);
  // The same, if it also satisfies IsHostInteger.
  ExprPtr HostInteger(const ArrayPtr& array);
  // `expr` must satisfy IsHostInteger. Equal linear forms give the same dim.
  int InternDim(const ExprPtr& expr, std::string_view text);
  // A new dim that is the scalar `length`, which must be from 0 to what bounds the dim `bound`.
  int AddLength(int bound, ArrayPtr length);
  // With each such dim replaced by its bound.
  Shape BoundsOf(Shape shape);
  // kNone unless InternDim has seen its equal.
  int FindDim(const ExprPtr& expr);
  // Whether the host integer `position` is at or past the size `dim`, whatever the extents.
  bool IsPastTheEnd(const ExprPtr& position, int dim);
  // Fails if the shapes cannot be equal; else leaves what is unknown to instantiation.
  absl::Status RequireEqual(const Shape& a, std::string_view a_text, const Shape& b,
                            std::string_view b_text);
  std::string Describe(const Shape& shape) const;
  // Fills in Dim::representative.
  void UniteDims();

  Program& program;
  TemporaryTypes& temporary_types;
  Foreign* foreign = nullptr;
  bool types_changed = false;
  int blocks = 0;
  int name_searches = 0;  // for warnings, each of which goes through all names
  // The parameters and temporaries that nothing has read yet, and the places that made them.
  std::map<int, int> unread;
  // Of the open block: its locals that have been read, and the indices of its finished loops.
  std::set<std::string, std::less<>> locals_read, finished_indices;

  std::map<std::string, Operand, std::less<>>
      locals;                                         // index names, and a block's locals, in force
  std::map<std::string, int, std::less<>> converged;  // loop name -> its hidden scalar
  int iteration = kNone;                              // of the innermost loop
  bool watching = false;                              // in `until` or `abort_if`

 private:
  // A parameter's or an extent's term is its symbol. Whatever else is not linear is below 0.
  Linear FormOf(const ExprPtr& expr);

  std::map<std::string, int, std::less<>> names_;
  std::set<int> assigned_;
  std::vector<int> trail_;
  std::map<std::string, int> other_terms_;
  std::map<Linear, int> dim_ids_;
  std::vector<Linear> dim_forms_;
  std::set<std::pair<int, int>> constrained_;
};

}  // namespace reprise
