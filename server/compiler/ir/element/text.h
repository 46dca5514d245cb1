// The element IR as text. docs/architecture.md shows how to read it.
#pragma once

#include <string>
#include <vector>

#include "server/compiler/ir/element/lowered.h"
#include "server/compiler/ir/text_writer.h"

namespace reprise {

std::string TextOf(const Lowered& lowered);

// The parts that a plan has too.
class ElementWriter : public TextWriter {
 public:
  explicit ElementWriter(const Tables& tables) : TextWriter(*tables.program, tables.symbols) {}

  std::string ExprText(const ExprPtr& expr);
  // "i0 in 0..n, i1 in 0..m"
  std::string RangesText(const std::vector<Range>& ranges);
  // "for i0 in 0..n if v3"
  std::string LoopText(const std::vector<Range>& domain, const ExprPtr& guard);

  // Without its domain and guard. Once it is `fused`, a map names its element.
  void WriteOp(const Op& op, bool fused = false);
  void WriteCalls(const BlockFrame& basic_block);
  // That `value` is what the scalar `symbol` holds as the basic block starts.
  void WriteHome(int value, int symbol);
  // `loop` is that of its check, if it has one.
  void WriteExit(const Exit& exit, const LoopBlocks* loop);

 private:
  void WriteStep(const Expr& step);
};

}  // namespace reprise
