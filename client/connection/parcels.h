// Puts the snapshots and checkpoints of one command together, as their events come.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "proto/session.pb.h"

namespace reprise::client {

struct ReceivedSnapshot {
  v1::Parcel parcel;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory;
  std::vector<char*> data;  // by array, in that memory
};

// Takes each checkpoint as it comes. It throws nothing.
class CheckpointSink {
 public:
  virtual ~CheckpointSink() = default;

  virtual void Begin(const std::string& header) = 0;
  virtual void BeginArray(const v1::NamedArray& array, uint64_t bytes) = 0;
  virtual void Write(std::span<const char> bytes) = 0;
  virtual void End() = 0;
  // Why the last one was not saved. Empty if it was.
  virtual const std::string& error() const = 0;
};

class Parcels {
 public:
  // `checkpoints` may be null.
  explicit Parcels(std::unique_ptr<CheckpointSink> checkpoints = nullptr)
      : checkpoints_(std::move(checkpoints)) {}

  void Begin(v1::Parcel parcel);
  void Store(std::span<const char> bytes);

  bool has_snapshots() const { return !snapshots_.empty(); }
  // The oldest.
  ReceivedSnapshot TakeSnapshot();
  // There was no memory for one.
  bool lost_any() const { return lost_; }
  std::string checkpoint_error() const { return checkpoints_ ? checkpoints_->error() : ""; }

 private:
  bool is_checkpoint() const { return !open_.parcel.header().empty(); }
  // Moves on to an array that is not full, or ends the parcel.
  void Advance();

  std::unique_ptr<CheckpointSink> checkpoints_;
  std::deque<ReceivedSnapshot> snapshots_;
  ReceivedSnapshot open_;
  int next_array_ = 0;
  uint64_t left_ = 0;  // of the one before that
  char* target_ = nullptr;
  bool lost_ = false;
};

}  // namespace reprise::client
