// Prints the expressions of one kernel, and collects the kernel arguments they need.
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
  // of a sum over a grouped row.
  std::pair<std::string, std::string> GroupedTerm(const Expr& sum);

  // printer.cc

  // The name of a local that holds the argument.
  std::string Argument(KernelArgument argument);
  // Where an array is now.
  std::string Array(int symbol);
  // The grouped matrix whose row offsets are that symbol.
  std::string RowGroups(int offsets);
  // In a region: this block's part of the size `dim`.
  std::string BlockRange(int dim);
  // The lanes of the kernel's next fused loop, if it has a team.
  std::string NextLanes(bool needed);
  // Where a scalar symbol lives between basic blocks, and where a value waits for a later kernel.
  std::string Home(int symbol, bool written = false);
  std::string Spill(int value) const;
  // A parity also defines where its two arrays are.
  void Define(int value, const std::string& text, Lines& out);
  std::string ReducerType(Reducer reducer, Type term) const;
  // The type of a symbol's elements in memory.
  std::string StoredType(int symbol) const;

  const BasicBlock& basic_block() const { return *basic_block_; }
  void SetBasicBlock(const BasicBlock& basic_block) { basic_block_ = &basic_block; }
  // Starts on the body of a fused loop, where `e` counts the elements of `domain`, or ends it.
  void SetDomain(std::vector<Range> domain);
  // Whether anything printed since then needs an axis variable.
  bool used_axes() const { return used_axes_; }

  // Defines the locals that Argument has named.
  void Unpack(Lines& out) const;
  const std::vector<KernelArgument>& arguments() const { return arguments_; }

  // The homes that a region holds.
  struct Register {
    std::string name;
    std::string memory;
    bool written = false;
  };
  const std::vector<Register>& registers() const { return registers_; }

  // What the caller has put into locals, and their names.
  std::map<int, std::string> kept;           // arrays and grouped matrices, in shared memory
  std::map<int, std::string> packs;          // arrays: the element itself
  std::map<const Expr*, std::string> known;  // what has been computed ahead of the element

 private:
  struct Position {
    std::string text;
    bool checked;  // an Offset, not an integer
  };
  Position PositionOf(const Expr& load);
  std::string PrintLoad(const Expr& load);
  std::string PrintCall(const Expr& call);
  // Its name and the arguments before the team.
  std::string FoldFunction(const Expr& reduce, bool innermost);
  std::string PrintReduce(const Expr& reduce);
  std::string VariableName(int id);
  std::string Site(int site);
  std::string ColumnType(int offsets) const;

  const Plan& plan_;
  const Target target_;
  std::map<int, int>& sites_;
  const BasicBlock* basic_block_ = nullptr;
  std::set<int> written_;
  std::vector<KernelArgument> arguments_ = {{KernelArgument::kState}};
  std::map<KernelArgument, int> argument_indices_;
  std::vector<Register> registers_;
  std::map<int, int> register_indices_;  // by symbol
  int fused_loops_ = 0;
  std::map<int, int> variables_;
  std::set<int> entries_;  // the variables that run over grouped rows
  std::vector<Range> domain_;
  bool used_axes_ = false;
  int fold_depth_ = 0;
};

}  // namespace reprise
