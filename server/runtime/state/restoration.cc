#include "server/runtime/state/restoration.h"

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "server/runtime/state/checkpoint.h"

namespace reprise {
namespace {

template <typename... Pieces>
absl::Status Damaged(const Pieces&... pieces) {
  return absl::DataLossError(absl::StrCat("the checkpoint is damaged: ", pieces...));
}

std::string FormOf(ElementType type, const auto& shape) {
  return absl::StrCat(NameOf(type), "[", absl::StrJoin(shape, ", "), "]");
}

}  // namespace

absl::StatusOr<Restoration> Restoration::Begin(
    const StateMap& map, const LaidOut& laid_out, const Binding& binding, v1::Checkpoint header,
    const google::protobuf::RepeatedPtrField<v1::NamedArray>& arrays) {
  Restoration out(map, laid_out, binding);
  out.header_ = std::move(header);
  if (const v1::Checkpoint& saved = out.header_; saved.has_result()) {
    out.point_ = kAtEnd;
    if (saved.result().reason() < v1::CONVERGED || saved.result().reason() > v1::ABORTED)
      return Damaged("its result is not that of a replay that has ended");
  } else if (!saved.loop().empty()) {
    out.point_ = map.LoopOf(saved.loop());
    if (out.point_ == kNone) return Damaged("the graph has no loop ", Quoted(saved.loop()));
    RETURN_IF_ERROR(out.RestoreLoops());
  }

  std::map<std::string, Held> needed;
  for (const Held& held : map.Needed(out.point_)) needed.emplace(held.name, held);
  size_t rank = 0;
  for (const v1::NamedArray& given : arrays) {
    const auto entry = needed.extract(std::string(given.name()));
    if (!entry) return Damaged("it has an array ", Quoted(given.name()), " too many");
    const DeviceArray array = out.state().Locate(entry.mapped());
    if (!v1::Type_IsValid(given.type()) ||
        (std::exchange(rank, array.shape.size()) > 0 && array.shape.empty()))
      return Invalid("array ", Quoted(given.name()), " has no type, or is out of order");
    if (given.type() != array.type.code() || !std::ranges::equal(given.shape(), array.shape))
      return Damaged(Quoted(given.name()), " is ",
                     FormOf(ElementType::Of(given.type()), given.shape()), ", not ",
                     FormOf(array.type, array.shape));
    out.targets_.push_back({entry.mapped(), array, given.crc()});
  }
  if (!needed.empty()) return Damaged("it lacks the array ", Quoted(needed.begin()->first));
  return out;
}

absl::Status Restoration::RestoreLoops() {
  const Plan& plan = state().plan();
  std::map<std::string_view, const v1::Checkpoint::Loop*> entered;
  for (const v1::Checkpoint::Loop& saved : header_.loops()) entered[saved.name()] = &saved;
  for (int id = 0; id < std::ssize(plan.loops); ++id) {
    const PlannedLoop& loop = plan.loops[id];
    const auto entry =
        loop.source->resumable ? entered.extract(map_->KeyOf(id)) : decltype(entered)::node_type();
    if (!entry) continue;
    const v1::Checkpoint::Loop& saved = *entry.mapped();
    const bool sampled = !saved.sample_iterations().empty();
    if (saved.reason() < v1::UNFINISHED || saved.reason() > v1::ABORTED ||
        (saved.reason() == v1::ABORTED &&
         saved.abort_cause() - 1 >= loop.source->abort_messages.size()) ||
        (sampled && (saved.sample_iterations_size() != loop.depth + 1 ||
                     saved.monitors_size() != std::ssize(loop.source->monitors))))
      return Damaged("what it says of loop ", Quoted(saved.name()), " is impossible");
    const kernels::LoopRecord record = {1,
                                        static_cast<uint32_t>(saved.reason()),
                                        sampled,
                                        saved.logged(),
                                        saved.iterations(),
                                        saved.total_iterations(),
                                        saved.abort_cause()};
    std::memcpy(&words_[loop.record], &record, sizeof(record));
    if (!sampled) continue;
    auto word = words_.begin() + loop.record + kernels::kWordsIn<kernels::LoopRecord>;
    *word++ = id;
    word = std::ranges::copy(saved.sample_iterations(), word).out;
    std::ranges::transform(saved.monitors(), word,
                           [](double value) { return std::bit_cast<uint64_t>(value); });
  }
  if (!entered.empty()) return Damaged("the graph has no loop ", Quoted(entered.begin()->first));
  return absl::OkStatus();
}

std::vector<uint32_t> Restoration::CrcsFor(const Buffer& buffer) const {
  std::vector<uint32_t> crcs;
  for (const Target& target : targets_) {
    if (target.array.address == buffer.values().address ||
        map_->lowered().symbols[target.held.symbol].rotates)
      crcs.push_back(target.crc);
  }
  return crcs;
}

absl::Status Restoration::CheckScalars() {
  if (checked_) return absl::OkStatus();
  if (!CanResume(*map_, point_, state()))
    return Damaged("the graph could never have come to the counters and indices in it");
  // Which memory a rotating name stands for follows from them.
  for (Target& target : targets_) target.array = state().Locate(target.held);
  checked_ = true;
  return absl::OkStatus();
}

absl::Status Restoration::Advance() {
  for (; next_ < targets_.size() && written_ == targets_[next_].array.bytes; ++next_) written_ = 0;
  return next_ == targets_.size() || !targets_[next_].array.shape.empty() ? CheckScalars()
                                                                          : absl::OkStatus();
}

absl::Status Restoration::Write(Queue& queue, size_t array, uint64_t offset,
                                std::span<const std::byte> data) {
  RETURN_IF_ERROR(Advance());
  if (array != next_ || next_ == targets_.size() || offset != static_cast<uint64_t>(written_) ||
      std::ssize(data) > targets_[next_].array.bytes - written_)
    return Invalid("the arrays of a checkpoint are written in their order, each from start to end");
  written_ += std::ssize(data);
  const Target& target = targets_[next_];
  if (const auto home = state().plan().homes.find(state().SymbolOf(target.held));
      home != state().plan().homes.end()) {
    std::ranges::copy(
        data, std::as_writable_bytes(std::span(words_).subspan(home->second)).begin() + offset);
    return absl::OkStatus();
  }
  started_ = true;
  return target.array.address == 0 ? absl::OkStatus()
                                   : queue.Write(target.array.address + offset, data);
}

absl::StatusOr<std::vector<uint64_t>> Restoration::Finish() && {
  RETURN_IF_ERROR(Advance());
  if (next_ < targets_.size())
    return absl::FailedPreconditionError(
        "the checkpoint's array " + Quoted(targets_[next_].held.name) + " has not been written");
  kernels::Control control = {};
  control.resume = point_ == kAtEnd     ? kernels::kFinished
                   : point_ == kAtStart ? 0
                                        : state().plan().loops[point_].first;
  control.paused_in = std::max(point_, 0);
  std::memcpy(words_.data(), &control, sizeof(control));
  return std::move(words_);
}

}  // namespace reprise
