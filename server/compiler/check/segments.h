// Checks `scan` and `segmented_reduce` nodes. Each becomes one statement.
#pragma once

#include "proto/graph.pb.h"
#include "server/compiler/check/scope.h"

namespace reprise {

absl::StatusOr<Compute> CheckScan(Scope& scope, const v1::Scan& scan);
absl::StatusOr<Compute> CheckSegmentedReduce(Scope& scope, const v1::SegmentedReduce& reduce);

}  // namespace reprise
