// The files of snapshots.
#pragma once

#include <map>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

#include "client/cli/options.h"
#include "client/formats/array.h"

namespace reprise::cli {

// Throws if one could not be written, whatever its array.
void CheckSnapshotTargets(const std::vector<Assignment>& targets);

std::vector<std::string> NamesOf(const std::vector<Assignment>& targets);

class SnapshotWriter {
 public:
  SnapshotWriter(const Executable& executable, std::vector<Assignment> targets);

  // Tries every file, and tells whether all were written. What is `partial` goes beside its file.
  bool Write(const Snapshot& snapshot, bool partial = false) const;

 private:
  std::vector<Assignment> targets_;
  std::map<std::string, formats::Array> matrices_;  // without values
};

}  // namespace reprise::cli
