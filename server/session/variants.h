// Finds or makes the variant of a program that suits some arguments.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "server/compiler/check/library.h"
#include "server/session/session.h"

namespace reprise {

std::unique_ptr<ProgramLibrary> LibraryOf(const Environment& environment);

// Fills in the graph's plan and the names that it writes.
void PlanGraph(const SessionOptions& options, Program checked, Graph& graph);

// What a program's text is allowed, beyond its size: inlining makes much of little.
inline constexpr int64_t kBytesOfInlining = 256 << 10;

// A description is its own. `before` is what an executable has had so far. With `partial`, inputs
// may be missing.
absl::StatusOr<std::shared_ptr<const Graph>> VariantOf(Session& session,
                                                       const std::shared_ptr<Graph>& graph,
                                                       const Binding& before,
                                                       const std::vector<Argument>& arguments,
                                                       bool partial);

}  // namespace reprise
