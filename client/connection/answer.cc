#include "client/connection/answer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace reprise::client {

void Answer::Accept(v1::Event& event) {
  if (event.has_reply()) {
    reply_ = std::move(*event.mutable_reply());
    if (reply_->has_error()) return;
    // After a pass that was cut short, the daemon sends none.
    const bool missing =
        !reply_->result().interrupted() && !std::ranges::all_of(targets_, &std::span<char>::empty);
    if (overflowed_ || missing) {
      Fail(Error(Code::kDataLoss, "the daemon did not send the bytes that were asked for"));
    } else if (parcels_ && parcels_->lost_any()) {
      Fail(Error(Code::kResourceExhausted, "the client had no memory for a snapshot"));
    } else if (reply_->has_result()) {
      v1::Result& result = *reply_->mutable_result();
      result.set_dropped_samples(result.dropped_samples() + dropped_here_);
      if (parcels_) result.set_checkpoint_error(parcels_->checkpoint_error());
      if (!result.checkpoint_error().empty()) result.set_checkpointed(false);
    }
    return;
  }
  if (abandoned_) return;
  if (event.has_data()) Store(event.data(), event.data().data());
  if (event.has_parcel())
    (parcels_ ? *parcels_ : parcels_.emplace()).Begin(std::move(*event.mutable_parcel()));
  if (event.has_progress()) {
    for (v1::Sample& sample : *event.mutable_progress()->mutable_samples()) Hold(std::move(sample));
  }
}

void Answer::Store(const v1::Data& data, std::span<const char> bytes) {
  if (abandoned_) return;
  if (data.of_parcel() && parcels_) return parcels_->Store(bytes);
  const uint32_t read = data.read();
  if (read >= targets_.size() || bytes.size() > targets_[read].size()) {
    overflowed_ = true;
    return;
  }
  std::span<char>& target = targets_[read];
  std::ranges::copy(bytes, target.data());
  target = target.subspan(bytes.size());
}

void Answer::Hold(v1::Sample sample) {
  samples_.push_back(std::move(sample));
  if (samples_.size() <= kMaxSamples) return;
  const int64_t lost = TakeSample().dropped() + 1;
  samples_.front().set_dropped(samples_.front().dropped() + lost);
  ++dropped_here_;
}

void Answer::Fail(const Error& error) {
  v1::Error& reported = *reply_.emplace().mutable_error();
  reported.set_code(static_cast<int32_t>(error.code()));
  reported.set_message(error.what());
  reported.mutable_info()->set_reason(error.reason());
}

void Answer::Abandon() {
  abandoned_ = true;
  targets_.clear();
  samples_.clear();
  parcels_.reset();
}

v1::Sample Answer::TakeSample() {
  v1::Sample sample = std::move(samples_.front());
  samples_.pop_front();
  return sample;
}

std::optional<Error> Answer::failure() const {
  if (!reply_->has_error()) return std::nullopt;
  const auto code = static_cast<Code>(reply_->error().code());
  return Error(code == Code::kOk ? Code::kUnknown : code, reply_->error().message(),
               reply_->error().info().reason());
}

const v1::Reply& Answer::Collect() {
  collected_ = true;
  if (reply_->has_error()) throw Error(*failure());
  return *reply_;
}

}  // namespace reprise::client
