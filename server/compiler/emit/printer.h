// Prints the expressions of one kernel, and collects the argument words they need.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kernels/common/control.h"
#include "server/compiler/emit/emit.h"
#include "server/compiler/emit/lines.h"

namespace reprise {

// Operations, as Context::Spend takes them.
inline int64_t PolledWork(int64_t work) {
  return std::min<int64_t>(work, kernels::kWorkBetweenPolls);
}

class Printer {
 public:
  // `sites` numbers the sites of the whole source, in the order in which they are printed.
  Printer(const Plan& plan, Target target, const Unit& unit, std::map<int, int>& sites);

  const Plan& plan() const { return plan_; }
  Target target() const { return target_; }

  // expressions.cc

  std::string Print(const ExprPtr& expr);
  // A statement that stores `value` to the element `target`.
  std::string Store(const Expr& target, const std::string& value);
  // A kAccumulate, atomic if other threads may add to the element too.
  std::string Accumulate(const Expr& statement, bool shared);
  // The parameters, after any of the caller's, and the returned value of a function for the terms
  // of a sum over a sliced row.
  std::pair<std::string, std::string> SlicedTerm(const Expr& sum);

  // printer.cc

  // The name of a local that holds the word.
  std::string Argument(Word word);
  // Where an array is now.
  std::string Array(int symbol);
  // The sliced matrix whose row offsets are that symbol.
  std::string Slices(int offsets);
  // In a region: this block's part of the size `dim`.
  std::string Share(int dim);
  // The lanes of the kernel's next sweep, if it has a team.
  std::string NextLanes(bool needed);
  // Where a scalar symbol lives between segments, and where a value waits for a later kernel.
  std::string Home(int symbol, bool written = false);
  std::string Spill(int value) const;
  // A parity also defines where its two arrays are.
  void Define(int value, const std::string& text, Lines& out);
  std::string Reducer(std::string_view name, Type term) const;
  // The type of a symbol's elements in memory.
  std::string StoredType(int symbol) const;

  const Segment& segment() const { return *segment_; }
  void SetSegment(const Segment& segment) { segment_ = &segment; }
  // Starts on the body of a sweep, where `e` counts the elements of `domain`, or ends it.
  void SetDomain(std::vector<Range> domain);
  // Whether anything printed since then needs an axis variable.
  bool used_axes() const { return used_axes_; }

  // Defines the locals that Argument has named.
  void Unpack(Lines& out) const;
  const std::vector<Word>& words() const { return words_; }

  // The homes that a region holds.
  struct Register {
    std::string name;
    std::string memory;
    bool written = false;
  };
  const std::vector<Register>& registers() const { return registers_; }

  // What the caller has put into locals, and their names.
  std::map<int, std::string> kept;            // arrays and sliced matrices, in shared memory
  std::map<int, std::string> packs;           // arrays: the element itself
  std::map<const Expr*, std::string> summed;  // the element's sums over sliced rows

 private:
  struct Position {
    std::string text;
    bool checked;  // an Offset, not an integer
  };
  Position PositionOf(const Expr& load);
  std::string PrintLoad(const Expr& load);
  std::string PrintCall(const Expr& call);
  std::string PrintReduce(const Expr& reduce);
  std::string VariableName(int id);
  std::string Site(int site);
  std::string ColumnType(int offsets) const;

  const Plan& plan_;
  const Target target_;
  std::map<int, int>& sites_;
  const Segment* segment_ = nullptr;
  std::set<int> written_;
  std::vector<Word> words_ = {{Word::kState}};
  std::map<Word, int> word_indices_;
  std::vector<Register> registers_;
  std::map<int, int> register_indices_;  // by symbol
  int sweeps_ = 0;
  std::map<int, int> variables_;
  std::set<int> entries_;  // the variables that run over sliced rows
  std::vector<Range> domain_;
  bool used_axes_ = false;
  int fold_depth_ = 0;
};

}  // namespace reprise
