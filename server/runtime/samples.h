// Monitor samples, as the device logs them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "proto/session.pb.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// Whole samples, one after another. They are decoded by whoever sends them, so that the replay does
// not wait for that.
using SampleLog = std::vector<uint64_t>;

int64_t CountSamples(const Plan& plan, const SampleLog& log);
// Appends each sample to `progress`.
void DecodeSamples(const Plan& plan, const SampleLog& log, v1::Progress& progress);
// The monitors of one sample that were due: all, if it has the mark of a loop's last.
void DecodeMonitors(const PlannedLoop& loop, std::span<const uint64_t> sample,
                    google::protobuf::RepeatedPtrField<v1::MonitorValue>& monitors);

}  // namespace reprise
