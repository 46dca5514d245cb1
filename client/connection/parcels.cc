#include "client/connection/parcels.h"

#include <reprise/reprise.h>

#include <algorithm>
#include <new>
#include <utility>

namespace reprise::client {

void Parcels::Begin(v1::Parcel parcel) {
  open_ = {std::move(parcel), std::make_unique<std::pmr::monotonic_buffer_resource>(), {}};
  next_array_ = 0;
  left_ = 0;
  if (is_checkpoint() && !checkpoints_) return;
  if (is_checkpoint()) checkpoints_->Begin(std::string(open_.parcel.header()));
  Advance();
}

void Parcels::Advance() {
  while (left_ == 0 && next_array_ < open_.parcel.arrays_size()) {
    const v1::NamedArray& array = open_.parcel.arrays(next_array_++);
    left_ = reprise_type_size(array.type());
    for (const int64_t extent : array.shape()) left_ *= extent;
    if (is_checkpoint()) {
      checkpoints_->BeginArray(array, left_);
      continue;
    }
    try {
      target_ = open_.data.emplace_back(
          static_cast<char*>(open_.memory->allocate(std::max<uint64_t>(left_, 1))));
    } catch (const std::bad_alloc&) {
      lost_ = true;
      left_ = 0;
      return;
    }
  }
  if (left_ > 0) return;
  is_checkpoint() ? checkpoints_->End() : snapshots_.push_back(std::move(open_));
}

void Parcels::Store(std::span<const char> bytes) {
  if (bytes.empty() || bytes.size() > left_) return;
  if (is_checkpoint()) {
    checkpoints_->Write(bytes);
  } else {
    target_ = std::ranges::copy(bytes, target_).out;
  }
  left_ -= bytes.size();
  Advance();
}

ReceivedSnapshot Parcels::TakeSnapshot() {
  ReceivedSnapshot snapshot = std::move(snapshots_.front());
  snapshots_.pop_front();
  return snapshot;
}

}  // namespace reprise::client
