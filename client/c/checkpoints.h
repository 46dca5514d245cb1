// Between the file of a checkpoint and the daemon. Failures are thrown as Error.
#pragma once

#include <memory>
#include <string>

#include "client/connection/connection.h"
#include "client/connection/parcels.h"

namespace reprise::client {

// It checks at once that the file could be written. "{number}" in the path becomes the first number
// from 1 that names no file.
std::unique_ptr<CheckpointSink> SaveCheckpointsIn(const std::string& path);

// Prepares the executable for a Replay that resumes. The whole file is checked before any of it is
// sent.
void RestoreFrom(const std::string& path, const RemoteObject& executable);

}  // namespace reprise::client
