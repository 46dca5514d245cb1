// Turns statements into the ops of one basic block after another.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/compiler/ir/element/lowered.h"
#include "server/compiler/lower/index_prover.h"

namespace reprise {

class BlockBuilder {
 public:
  explicit BlockBuilder(Lowered& out);

  // The open basic block.
  int index() const { return out_.basic_blocks.size() - 1; }
  // Closes it and opens the next. Returns its exit, which stays valid until the next Close.
  Exit& Close();
  // Whether a kernel could not take much more: its arguments and its compile time are bounded.
  bool full() const;

  // Later ops belong to a node that follows `after`, which are nodes of the open basic block.
  int StartNode(std::vector<int> after);

  void Add(const Statement& statement);
  // Copies the entries of a matrix, `values`, into its row groups, if its layout has any.
  void Repack(int offsets, int values);
  // The scalar in terms of values, with ops added for the reductions in it. The caller evaluates it
  // only if `condition`, which is already lowered, holds.
  ExprPtr Evaluate(const ArrayPtr& scalar, std::string text,
                   const ExprPtr& condition = Truth(true));
  // `lowered` as a leaf, with a step added if it is none.
  ExprPtr Step(const ExprPtr& lowered);
  int NewTemporary(std::string name, Type type, Shape shape);

 private:
  // Something around the expression being lowered that decides whether it is evaluated.
  struct Frame {
    ExprPtr condition = {};
    std::vector<Range> ranges = {};
    ExprPtr reached = {};  // memo of Reached for the frames up to and with this one
    std::shared_ptr<const IndexProver::Facts> facts = {};  // the same of FactsIn
    std::vector<ExprPtr> rewritten = {};                   // its keys in rewritten_
  };

  ExprPtr Rewrite(const ExprPtr& expr);
  ExprPtr RewriteAfresh(const ExprPtr& expr);
  ExprPtr RewriteIn(Frame frame, const ExprPtr& expr);
  ExprPtr RewriteIndex(const ExprPtr& index);
  ExprPtr RewriteReduce(const ExprPtr& reduce);
  ExprPtr RewriteStored(const ExprPtr& stored);
  // Makes the sum over a sparse row read its matrix as the layout has it.
  ExprPtr RewriteRowSum(const ExprPtr& sum);
  ExprPtr Current(int symbol);
  // Adds an op for a reduction that uses no outer variable, inside the first `depth` frames.
  ExprPtr Hoist(const ExprPtr& reduce, size_t depth);
  // A value that says whether the inside of the first `depth` frames is evaluated at all.
  ExprPtr Reached(size_t depth);
  // What is known of index variables inside the first `depth` frames.
  const IndexProver::Facts& FactsIn(size_t depth);
  ExprPtr GuardFor(const ExprPtr& hoisted, size_t depth);
  bool NeedsGuard(const ExprPtr& hoisted, size_t depth) const;
  ExprPtr PinSubscript(const ExprPtr& index);
  ExprPtr Push(Op op, Type type);

  Lowered& out_;
  int variables_;
  const IndexProver prover_;
  std::map<int, int> grouped_;  // row offsets -> the temporary that has the entries in row groups
  std::string text_;
  std::vector<Frame> frames_;
  // What the open frames have made of large trees. That holds in the frames inside them too, so a
  // shared part, such as the middle of `a < b < c`, stays shared.
  absl::flat_hash_map<ExprPtr, ExprPtr> rewritten_;
  std::optional<std::set<int>> block_writes_;  // set inside a prange block
  // Of the open basic block.
  std::map<int, ExprPtr> scalars_;
  std::set<int> symbols_used_;
};

}  // namespace reprise
