// Takes a statement's large dense products out, for the device's library.
#pragma once

#include "absl/functional/function_ref.h"
#include "server/compiler/lower/block_builder.h"

namespace reprise {

// Returns what is left of `statement`. Operands that are not in memory go to `builder`, and then
// each product to `call`.
Statement WithoutLibraryProducts(Lowered& lowered, BlockBuilder& builder,
                                 const Statement& statement,
                                 absl::FunctionRef<void(LibraryCall)> call);

}  // namespace reprise
