// Runs one replay, time slice by time slice. This is also the one host-side walker of a plan: it
// serves the CPU and `host` mode.
#pragma once

#include <optional>

#include "proto/session.pb.h"
#include "server/runtime/instantiate/lay_out.h"
#include "server/runtime/samples.h"

namespace reprise {

// Called on the replay's thread, between time slices.
class ReplayObserver {
 public:
  virtual ~ReplayObserver() = default;

  // CANCELLED or TIMED_OUT, once the replay should end.
  virtual std::optional<v1::Reason> StopRequested() = 0;
  // Ends the time in which Executable::Interrupt may be called, and says whether it was.
  virtual bool Interrupted() = 0;
  virtual bool wants_samples() const = 0;
  // Must not wait for a reader.
  virtual void OnSamples(SampleLog log, bool more_to_come) = 0;
};

// Not converging is a result. A failure on the device, such as a bad index, is OUT_OF_RANGE.
absl::StatusOr<v1::Result> RunReplay(const LaidOut& laid_out, Instance& instance, Queue& queue,
                                     ReplayObserver& observer);

}  // namespace reprise
