#include "server/compiler/passes/element/rotations.h"

#include "server/compiler/ir/element/access.h"

namespace reprise {

void LocateRotations(Lowered& lowered) {
  for (LoweredBlock& basic_block : lowered.basic_blocks) {
    const auto look = [&](const ExprPtr& e) {
      if (e->kind != Expr::kLoad || lowered.symbols[e->id].rotation == kNone ||
          basic_block.parities.contains(e->id))
        return;
      const Rotation& rotation = lowered.program->rotations[lowered.symbols[e->id].rotation];
      for (int name : rotation.names) basic_block.parities[name] = lowered.values.size();
      lowered.values.push_back({Type::kI64, rotation.turn});
    };
    for (const Op& op : basic_block.ops) {
      VisitOperands(op, look);
      if (op.target) look(op.target);
    }
    VisitOperands(basic_block.exit, look);
  }
}

}  // namespace reprise
