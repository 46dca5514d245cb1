// Reading descriptions. Failures are thrown as Error, in the form `file:line: cause`.
#pragma once

#include <reprise/reprise.h>

#include <filesystem>
#include <string_view>

#include "proto/graph.pb.h"
#include "proto/session.pb.h"

namespace reprise::client {

// Parses a description or a program, refusing unknown fields, and puts the contents of its modules'
// files in. `path`, which may be empty, is not opened: it gives the name for messages, and the
// folder of those files.
v1::LoadGraph ParseDescription(std::string_view data, reprise_format format,
                               const std::filesystem::path& path);

// The same from a file, whose extension gives the format.
v1::LoadGraph ReadDescription(const std::filesystem::path& path);

// Is there a `kernel` node, at any depth?
bool HasKernels(const v1::Graph& graph);

}  // namespace reprise::client
