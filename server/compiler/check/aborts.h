// Checks a loop's `abort_if` and its messages.
#pragma once

#include "proto/graph.pb.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// Sets `abort_if` and `abort_messages`.
absl::Status CheckAbort(Scope& scope, const Syntax& condition, const v1::Loop& proto, Loop& loop);

}  // namespace reprise
