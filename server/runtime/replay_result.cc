#include "server/runtime/replay_result.h"

#include <fmt/format.h>

#include <utility>

#include "absl/strings/substitute.h"

namespace reprise {
namespace {

using kernels::kWordsIn;
using kernels::LoopRecord;

std::string MessageOf(const PlannedLoop& loop, const LoopRecord& record) {
  return record.reason == kernels::kAborted ? loop.source->abort_messages[record.abort_cause - 1]
                                            : "";
}

class Reporter {
 public:
  Reporter(const DeviceState& state, ReplayObserver& observer)
      : state_(state), job_(state.laid_out.job), plan_(state.plan()), observer_(observer) {}

  absl::Status Run(std::optional<v1::Reason> stop, v1::Result& result) {
    const bool failed = state_.control().failed != 0 && !result.interrupted();
    if (failed && FailedSite().outcome == Site::kError) return Failure();
    Report(failed ? std::nullopt : stop, result);
    if (failed) ReportFailure(result);
    return absl::OkStatus();
  }

 private:
  const Site& FailedSite() const {
    return plan_.program->sites[job_.source->sites[state_.control().site]];
  }

  // A program's `assert` or `raise`, or a NaN in the condition of its `while`.
  void ReportFailure(v1::Result& result) const {
    const bool aborted = FailedSite().outcome == Site::kAborted;
    result.set_reason(aborted ? v1::ABORTED : v1::NON_FINITE);
    result.set_message(Failure().message());
    for (v1::LoopResult& loop : *result.mutable_loops()) {
      if (loop.reason() == v1::UNFINISHED) result.set_stopped_in(loop.name());
    }
  }

  absl::Status Failure() const {
    const kernels::Control failure = state_.control();
    const Site& site = FailedSite();
    const std::string cause = absl::Substitute(site.what, failure.values[0], failure.values[1],
                                               fmt::to_string(failure.value_as_float));
    return Within(plan_.program->places[site.where], absl::OutOfRangeError(cause));
  }

  void Report(std::optional<v1::Reason> stop, v1::Result& result) {
    result.set_reason(v1::COMPLETED);
    for (const PlannedLoop& loop : plan_.loops) {
      const auto record = state_.At<LoopRecord>(loop.record);
      if (record.entered == 0 || !loop.source->listed) continue;
      const bool under_way = record.reason == kernels::kUnfinished;
      v1::LoopResult& entry = *result.add_loops();
      entry.set_name(loop.source->name);
      entry.set_mode(loop.resident ? v1::RESIDENT : job_.device_loops ? v1::WHILE : v1::HOST);
      entry.set_reason(under_way && stop ? *stop : static_cast<v1::Reason>(record.reason));
      entry.set_iterations(record.iterations);
      // One pass of an outermost loop may make many iterations.
      entry.set_total_iterations(loop.depth == 0 ? record.iterations : record.total_iterations);
      entry.set_message(MessageOf(loop, record));
      if (under_way && stop) result.set_stopped_in(loop.source->name);
      if (record.sampled != 0) {
        const auto first = state_.words.begin() + loop.record + kWordsIn<LoopRecord>;
        SampleLog last(first, first + loop.SampleWords());
        last[0] |= kernels::kLastSample;
        DecodeMonitors(loop, last, *entry.mutable_monitors());
        if (record.logged == 0 && observer_.wants_samples())
          observer_.OnSamples(std::move(last), false);
      }
      if (loop.depth > 0) continue;
      result.set_iterations(entry.iterations());
      *result.mutable_monitors() = entry.monitors();
      if (entry.reason() == v1::CONVERGED) result.set_reason(v1::CONVERGED);
    }
    if (stop) {
      result.set_reason(*stop);
    } else if (state_.control().failed_loop != 0) {
      const PlannedLoop& loop = plan_.loops[state_.control().failed_loop - 1];
      const auto record = state_.At<LoopRecord>(loop.record);
      result.set_reason(static_cast<v1::Reason>(record.reason));
      result.set_message(MessageOf(loop, record));
      result.set_stopped_in(loop.source->name);
    }
  }

  const DeviceState& state_;
  const Job& job_;
  const Plan& plan_;
  ReplayObserver& observer_;
};

}  // namespace

absl::Status FillResult(const DeviceState& state, std::optional<v1::Reason> stop,
                        ReplayObserver& observer, v1::Result& result) {
  return Reporter(state, observer).Run(stop, result);
}

}  // namespace reprise
