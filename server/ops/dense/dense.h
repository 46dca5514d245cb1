// Large dense factorisations, for library/_factors.py.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "server/backend/operation.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

// Null unless `name` is that of one. The arrays are a status and then those of a dense::Call. Each
// has the batch as its first axis, and a complex one has its two parts as its last.
std::shared_ptr<const Operation> NewFactorisation(std::string_view name,
                                                  const std::vector<Symbol>& arrays);

}  // namespace reprise
