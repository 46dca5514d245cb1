// What has come back for one command that waits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <reprise/error.hpp>
#include <span>
#include <utility>
#include <vector>

#include "client/connection/parcels.h"
#include "proto/session.pb.h"

namespace reprise::client {

// Where the Data events of each read go: the caller's memory.
using Targets = std::vector<std::span<char>>;

// Not thread-safe: its CommandQueue guards it.
class Answer {
 public:
  // The most samples that are held for a caller who is not taking them. Older ones are dropped.
  static constexpr size_t kMaxSamples = 16384;

  Answer(uint64_t sequence, Targets targets, std::unique_ptr<CheckpointSink> checkpoints = nullptr)
      : sequence_(sequence), targets_(std::move(targets)) {
    if (checkpoints) parcels_.emplace(std::move(checkpoints));
  }

  uint64_t sequence() const { return sequence_; }
  bool complete() const { return reply_.has_value(); }
  bool has_samples() const { return !samples_.empty(); }
  bool has_snapshots() const { return parcels_ && parcels_->has_snapshots(); }
  bool abandoned() const { return abandoned_; }
  // Whether the caller has asked for the reply.
  bool collected() const { return collected_; }

  // Takes in an event, leaving it unspecified. Never writes outside the targets.
  void Accept(v1::Event& event);

  // Takes in the bytes of a Data event.
  void Store(const v1::Data& data, std::span<const char> bytes);

  // Completes it without the daemon.
  void Fail(const Error& error);

  // From now on the caller's memory is left alone, and all else that comes is dropped.
  void Abandon();

  // The oldest sample held. Needs has_samples().
  v1::Sample TakeSample();
  // Likewise.
  ReceivedSnapshot TakeSnapshot() { return parcels_->TakeSnapshot(); }

  // These need complete(). Collect throws the failure, if there is one.
  std::optional<Error> failure() const;
  const v1::Reply& Collect();

 private:
  void Hold(v1::Sample sample);

  const uint64_t sequence_;
  Targets targets_;  // What is still to be filled.
  std::deque<v1::Sample> samples_;
  std::optional<Parcels> parcels_;
  int64_t dropped_here_ = 0;
  std::optional<v1::Reply> reply_;
  bool overflowed_ = false;
  bool abandoned_ = false;
  bool collected_ = false;
};

}  // namespace reprise::client
