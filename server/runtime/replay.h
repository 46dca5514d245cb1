// Runs one replay, time slice by time slice. This is also the one host-side walker of a plan: it
// serves the CPU and `host` mode.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "proto/session.pb.h"
#include "server/runtime/samples.h"
#include "server/runtime/state/device_state.h"

namespace reprise {

// A replay between two time slices.
struct Pause {
  int loop;        // at whose check, or kAtStart
  bool goes_on;    // with a pass of it
  bool outermost;  // the buffers then hold a whole iterate, if it goes on
  bool due;        // see ReplayStart
  // It may have to ask the device.
  std::function<absl::StatusOr<DeviceState>()> state;
};

// What to do after a pause.
struct Verdict {
  std::optional<v1::Reason> stop = {};
  uint32_t awaited = 0;  // the kernels::LoopKinds at whose next check to pause
};

// Called on the replay's thread, between time slices.
class ReplayObserver {
 public:
  virtual ~ReplayObserver() = default;

  // Whether the replay should end, at the next pause that allows it.
  virtual bool WantsToStop() = 0;
  // Also before the first time slice, and again if one has waited for the device in vain.
  virtual absl::StatusOr<Verdict> OnPause(const Pause& pause) = 0;
  // Ends the time in which Executable::Interrupt may be called. Gives the reason, if it was.
  virtual std::optional<v1::Reason> Interrupted() = 0;
  virtual bool wants_samples() const = 0;
  // Must not wait for a reader.
  virtual void OnSamples(SampleLog log, bool more_to_come) = 0;
};

struct ReplayStart {
  // A pause is due after every `period` passes of these loops, and perhaps of others.
  std::vector<int> watched = {};
  int64_t period = 0;
  // What Restoration gives, if it is resumed.
  std::vector<uint64_t> words = {};
  std::optional<v1::Result> result = {};  // if it is resumed at its end
};

// Not converging is a result. A failure on the device, such as a bad index, is OUT_OF_RANGE.
absl::StatusOr<v1::Result> RunReplay(const LaidOut& laid_out, const Binding& binding,
                                     Instance& instance, Queue& queue, const ReplayStart& start,
                                     ReplayObserver& observer);

}  // namespace reprise
