// Writes a draft, and knows which line of the program it is at.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/python/draft/item.h"

namespace reprise::python {

// Thrown for a program that cannot be compiled. The message starts with its place.
struct Refusal {
  enum Kind {
    kAlways,
    kOfSizes,        // other sizes might do
    kNeedsConstant,  // unrolling a loop around it might help
    kPastLimit,      // nothing else is worth trying
  };
  std::string message;
  Kind kind = kAlways;
};

// The statement that one active function is at.
struct Line {
  std::string_view file;  // empty for one that messages leave out
  int number = 0;
  std::string_view source = {};
};

class Drafter {
 public:
  explicit Drafter(Scope& scope)
      : scope(scope),
        program(scope.program),
        first_symbol(program.symbols.size()),
        first_rotation(program.rotations.size()) {}

  // "cg.py:14: `x += p`, called from solve.py:9"
  std::string Place() const;
  template <typename... Pieces>
  [[noreturn]] void RefuseAs(Refusal::Kind kind, const Pieces&... pieces) const {
    throw Refusal{absl::StrCat(Place(), ": ", pieces...), kind};
  }
  template <typename... Pieces>
  [[noreturn]] void Refuse(const Pieces&... pieces) const {
    RefuseAs(Refusal::kAlways, pieces...);
  }
  int64_t drafted() const { return drafted_; }
  // Counts against kMaxEvaluated.
  void Spend(int64_t steps = 1);
  // Makes this the scope's place, and returns its number.
  int Here();
  void Warn(std::string_view what);
  // `what` is a format, as in Site.
  int NewSite(std::string what, Site::Outcome outcome = Site::kError);

  // `shape` has only sizes that the host knows.
  int NewSymbol(Type type, Shape shape = {});
  ArrayPtr Whole(int symbol) const { return WholeOf(program.symbols, symbol); }

  // Two symbols, this and the next, stand for the parts of a complex one until JoinHalves. So each
  // is an array like any other while aliases are settled.
  int HalfOf(int complex);
  // The complex symbol of a half. Any other is its own.
  int OwnerOf(int symbol) const {
    return owners.contains(symbol) ? owners.at(symbol).first : symbol;
  }

  Item& Add(Item item);
  // With `defines`, the rest of the target's symbol is never read.
  void Assign(const ArrayPtr& target, ArrayPtr value, bool defines = false);
  // A scalar that keeps the value that `scalar` has here.
  ArrayPtr Pin(const ArrayPtr& scalar);
  // A statement that fails unless `condition` holds. What follows still runs for a while.
  Statement Requirement(const ArrayPtr& condition, std::string_view message,
                        Site::Outcome outcome = Site::kError);
  void Require(const ArrayPtr& condition, std::string_view message);
  // Ends the replay here, if `condition` holds.
  void StopIf(const ArrayPtr& condition, std::string_view message,
              Site::Outcome outcome = Site::kError);
  // Adds what `write` adds under a condition.
  void If(const ArrayPtr& condition, absl::FunctionRef<void()> write);
  // The statement of the user's that is being compiled, for `explain`.
  std::string Text() const;

  Scope& scope;
  Program& program;
  // What the program had before is not the draft's.
  const int first_symbol;
  const int first_rotation;
  std::map<int, std::pair<int, int>>
      owners;                     // by half: its complex symbol, and 1 if it is imaginary
  std::string origin;             // the place of a description's statement, if it is one
  bool has_sure_failure = false;  // a requirement that never holds
  ItemsPtr items = std::make_shared<Items>();  // the open list
  std::vector<Line> lines;                     // the innermost last

 private:
  int64_t evaluated_ = 0;
  int64_t drafted_ = 0;
};

ArrayPtr Not(const ArrayPtr& truth);
ArrayPtr Or(const ArrayPtr& a, const ArrayPtr& b);
inline bool IsTruth(const ArrayPtr& truth, bool value) {
  return IntegerIn(*truth) == int64_t{value};
}

}  // namespace reprise::python
