// Between the user's files and numbers, and the daemon's buffers and arguments.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/options.h"
#include "client/formats/array.h"

namespace reprise::cli {

// Truth values are bytes.
formats::Values Zeros(Type type, size_t count);

// A number, which has passed CheckOptions, as the kind that its name takes: 1e6 is an integer to
// an integer parameter, and 2 is a float to a float one.
Argument NumberArgument(const Signature& signature, const Assignment& setting);

// The arrays of --in by name, for several sessions. A file may be a pipe, so it is read only once.
struct SharedInputs {
  absl::Mutex mutex;
  std::map<std::string, formats::Array> arrays ABSL_GUARDED_BY(mutex);  // An entry never changes.
  std::exception_ptr failure ABSL_GUARDED_BY(mutex);
};

// The arguments of --in and --set. Each file is converted to its declaration and uploaded.
Arguments MakeArguments(const Session& session, const Signature& signature, const Options& options,
                        SharedInputs* shared = nullptr);

// Throws if a name is no buffer, or a file could not be written. Needs no data. A program's
// buffers are all known only once it is `instantiated`.
void CheckTargets(const Signature& signature, const Targets& targets, bool instantiated = true);

// Prints why a file cannot be written and returns false, so that one failure costs no other file.
bool TryToWrite(const std::function<void()>& write);

// Room in host memory for the buffers of --out.
class Downloads {
 public:
  Downloads(const Executable& executable, const std::vector<Assignment>& outputs);

  // Must be filled before Write. Valid while this object is.
  std::vector<ReadBack> Reads();

  // Fills them, where no replay has.
  void Fetch();

  // Gives up a program's results, since a replay has stopped before they were returned.
  void DropResults(const Signature& signature);
  // Tries every file, and tells whether all were written. What is `partial` goes beside its file,
  // which may be the only copy of an input.
  bool Write(bool partial = false) const;

 private:
  struct Download {
    std::string name;
    Buffer buffer;
    std::string path;
    formats::Array array;
  };

  std::vector<Download> downloads_;
};

}  // namespace reprise::cli
