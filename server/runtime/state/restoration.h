// Puts a checkpoint back. It comes from a client, so nothing in it is trusted.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "proto/stored.pb.h"
#include "server/runtime/state/device_state.h"

namespace reprise {

// Its scalars are held here, until all is there and has been checked.
class Restoration {
 public:
  // Checks all that it can without the elements, and touches no device. The three outlive it.
  static absl::StatusOr<Restoration> Begin(
      const StateMap& map, const LaidOut& laid_out, const Binding& binding, v1::Checkpoint header,
      const google::protobuf::RepeatedPtrField<v1::NamedArray>& arrays);

  // The CRC-32s of the arrays that may be that buffer's.
  std::vector<uint32_t> CrcsFor(const Buffer& buffer) const;

  // The scalars come first. No array on the device changes until they have been checked.
  absl::Status Write(Queue& queue, size_t array, uint64_t offset, std::span<const std::byte> data);
  // Gives the state's words, up to the log.
  absl::StatusOr<std::vector<uint64_t>> Finish() &&;

  const v1::Checkpoint& header() const { return header_; }
  // Whether the device's buffers may have changed.
  bool started() const { return started_; }

 private:
  struct Target {
    Held held;
    DeviceArray array;
    uint32_t crc;
  };

  Restoration(const StateMap& map, const LaidOut& laid_out, const Binding& binding)
      : map_(&map),
        laid_out_(&laid_out),
        binding_(&binding),
        words_(laid_out.job.plan->log_start) {}
  DeviceState state() const { return {*laid_out_, *binding_, words_}; }
  absl::Status RestoreLoops();
  absl::Status CheckScalars();
  // Moves past what has been written, or is empty.
  absl::Status Advance();

  const StateMap* map_;
  const LaidOut* laid_out_;
  const Binding* binding_;
  v1::Checkpoint header_;
  int point_ = kAtStart;
  std::vector<uint64_t> words_;
  std::vector<Target> targets_;
  size_t next_ = 0;
  int64_t written_ = 0;  // of that one
  bool checked_ = false;
  bool started_ = false;
};

}  // namespace reprise
