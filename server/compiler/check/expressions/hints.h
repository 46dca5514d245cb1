// What to tell a user who wrote a name that means nothing here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/compiler/check/scope.h"

namespace reprise {

// Both give the end of a message, or nothing. A name that Python or NumPy has is no typing error,
// so it gets its equivalent and never a name that only looks like it.
std::string HintForFunction(std::string_view name, const std::vector<std::string_view>& functions);
std::string HintForValue(const Scope& scope, std::string_view name);

}  // namespace reprise
