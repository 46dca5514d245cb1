#include "server/runtime/state/checkpoint.h"

#include <google/protobuf/util/json_util.h>

#include <bit>
#include <map>

#include "server/compiler/state/facts.h"

namespace reprise {

bool CanResume(const StateMap& map, int point, const DeviceState& state) {
  if (point < 0) return true;
  if (!map.lowered().loops[point].source->resumable) return false;
  std::map<int, int64_t> scalars;
  for (const Held& held : map.Needed(point)) {
    const Symbol& symbol = map.lowered().symbols[held.symbol];
    if (symbol.role != Symbol::kTemporary || !symbol.shape.empty()) continue;
    const int64_t value = state.IntegerIn(state.SymbolOf(held));
    if (symbol.type == Type::kI64) scalars[held.symbol] = value;
    if (symbol.type == Type::kBool && static_cast<uint8_t>(value) > 1) return false;
  }
  return SatisfiesFacts(map, point, state.laid_out.sizes.values, scalars);
}

std::vector<DeviceArray> TakeCheckpoint(const StateMap& map, int point, const DeviceState& state,
                                        v1::Checkpoint& header) {
  header.set_version(kCheckpointVersion);
  if (point >= 0) header.set_loop(map.KeyOf(point));
  for (int id = 0; point >= 0 && id < std::ssize(state.plan().loops); ++id) {
    const PlannedLoop& loop = state.plan().loops[id];
    const auto record = state.At<kernels::LoopRecord>(loop.record);
    if (!loop.source->resumable || record.entered == 0) continue;
    v1::Checkpoint::Loop& saved = *header.add_loops();
    saved.set_name(map.KeyOf(id));
    saved.set_reason(static_cast<v1::Reason>(record.reason));
    saved.set_iterations(record.iterations);
    saved.set_total_iterations(record.total_iterations);
    if (record.reason == kernels::kAborted) saved.set_abort_cause(record.abort_cause);
    if (record.sampled == 0) continue;
    saved.set_logged(record.logged != 0);
    const auto sample = state.words.subspan(loop.record + kernels::kWordsIn<kernels::LoopRecord>,
                                            loop.SampleWords());
    for (uint64_t count : sample.subspan(1, loop.depth + 1)) saved.add_sample_iterations(count);
    for (uint64_t value : sample.subspan(loop.depth + 2))
      saved.add_monitors(std::bit_cast<double>(value));
  }
  std::vector<DeviceArray> arrays;
  for (const Held& held : map.Needed(point)) {
    arrays.push_back(state.Locate(held));
    header.add_arrays(held.name);
  }
  return arrays;
}

absl::StatusOr<v1::Checkpoint> ParseCheckpoint(std::string_view json) {
  v1::Checkpoint header;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (!google::protobuf::util::JsonStringToMessage(json, &header, options).ok() ||
      header.version() < 1)
    return absl::DataLossError("the checkpoint is damaged: its header cannot be read");
  if (header.version() > kCheckpointVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the checkpoint has format version ", header.version(), ", which needs a later release"));
  }
  return header;
}

}  // namespace reprise
