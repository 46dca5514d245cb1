#include "server/runtime/samples.h"

#include <bit>

#include "kernels/common/control.h"

namespace reprise {
namespace {

const PlannedLoop& LoopOf(const Plan& plan, uint64_t header) {
  return plan.loops[header & ~kernels::kLastSample];
}

}  // namespace

int64_t CountSamples(const Plan& plan, const SampleLog& log) {
  int64_t count = 0;
  for (size_t at = 0; at < log.size(); at += LoopOf(plan, log[at]).SampleWords()) ++count;
  return count;
}

void DecodeSamples(const Plan& plan, const SampleLog& log, v1::Progress& progress) {
  for (size_t at = 0; at < log.size();) {
    const PlannedLoop& loop = LoopOf(plan, log[at]);
    const std::span words = std::span(log).subspan(at, loop.SampleWords());
    v1::Sample& sample = *progress.add_samples();
    sample.set_loop(loop.source->name);
    for (uint64_t count : words.subspan(1, loop.depth)) sample.add_outer_iterations(count);
    sample.set_iteration(words[1 + loop.depth]);
    DecodeMonitors(loop, words, *sample.mutable_monitors());
    at += words.size();
  }
}

void DecodeMonitors(const PlannedLoop& loop, std::span<const uint64_t> sample,
                    google::protobuf::RepeatedPtrField<v1::MonitorValue>& monitors) {
  const bool last = (sample[0] & kernels::kLastSample) != 0;
  const uint64_t iteration = sample[1 + loop.depth];
  size_t at = 2 + loop.depth;
  for (const Monitor& monitor : loop.source->monitors) {
    const auto value = std::bit_cast<double>(sample[at++]);
    if (!last && iteration % monitor.every != 0) continue;
    v1::MonitorValue& entry = *monitors.Add();
    entry.set_name(monitor.name);
    entry.set_value(value);
  }
}

}  // namespace reprise
