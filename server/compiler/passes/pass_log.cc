#include "server/compiler/passes/pass_log.h"

#include "server/compiler/ir/array/text.h"
#include "server/compiler/ir/array/verify.h"
#include "server/compiler/ir/element/text.h"
#include "server/compiler/ir/element/verify.h"
#include "server/compiler/ir/plan/text.h"
#include "server/compiler/ir/plan/verify.h"

namespace reprise {

template <typename Ir>
void PassLog::Record(Pass pass, const Ir& ir) {
  status_.Update(Verify(ir));
  if (printed_.contains(pass)) texts_[pass] = TextOf(ir);
}

void PassLog::Note(Pass pass, const Program& program) { Record(pass, program); }
void PassLog::Note(Pass pass, const Lowered& lowered) { Record(pass, lowered); }
void PassLog::Note(Pass pass, const Plan& plan) { Record(pass, plan); }

}  // namespace reprise
