#include "server/runtime/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <utility>

#include "absl/strings/substitute.h"
#include "kernels/common/control.h"

namespace reprise {
namespace {

using kernels::Control;
using kernels::kWordsIn;
using kernels::LoopRecord;

// The state starts with the stop word, which another thread may write while the replay runs.
constexpr size_t kStopBytes = offsetof(Control, pc);

std::string MessageOf(const PlannedLoop& loop, const LoopRecord& record) {
  return record.reason == kernels::kAborted ? loop.source->abort_messages[record.abort_cause - 1]
                                            : "";
}

class Replayer {
 public:
  Replayer(const LaidOut& laid_out, Instance& instance, Queue& queue, ReplayObserver& observer)
      : laid_out_(laid_out),
        job_(laid_out.job),
        plan_(*job_.plan),
        state_(laid_out.state->address),
        instance_(instance),
        queue_(queue),
        observer_(observer),
        copy_(observer.wants_samples()   ? plan_.log_start + plan_.log_words
              : laid_out.returns.empty() ? plan_.header_words
                                         : plan_.log_start) {}

  absl::StatusOr<v1::Result> Run() {
    // Earlier writes and fills are not the replay's time.
    RETURN_IF_ERROR(queue_.Synchronize());
    const auto start = std::chrono::steady_clock::now();
    int64_t stale_bytes = plan_.log_start * sizeof(uint64_t) - kStopBytes;
    std::optional<v1::Reason> stop = observer_.StopRequested();
    while (!stop) {
      Exchange exchange = Fetching(job_.device_loops ? copy_.size() : 0, stale_bytes);
      if (std::exchange(stale_bytes, 0) > 0 || control().between_passes != 0)
        exchange.gives_up = [&] { return (stop = observer_.StopRequested()).has_value(); };
      const absl::Status status = RunTimeSlice(exchange);
      if (stop) break;
      RETURN_IF_ERROR(status);
      if (control().pc != kernels::kPaused) break;
      if (control().between_passes != 0) stop = observer_.StopRequested();
    }
    RETURN_IF_ERROR(ReturnSwapped());
    v1::Result result;
    result.set_seconds(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    result.set_interrupted(observer_.Interrupted());
    if (result.interrupted()) {
      stop = observer_.StopRequested();
      RETURN_IF_ERROR(queue_.Zero(state_, kStopBytes));
    }
    const bool failed = control().failed != 0 && !result.interrupted();
    if (failed && FailedSite().outcome == Site::kError) return Failure();
    Report(failed ? std::nullopt : stop, result);
    if (failed) ReportFailure(result);
    return result;
  }

 private:
  template <typename T>
  T At(int word) const {
    T value;
    std::memcpy(&value, &copy_[word], sizeof(value));
    return value;
  }
  Control control() const { return At<Control>(0); }

  // Reads that many of the state's first words. It leaves the stop word alone.
  Exchange Fetching(size_t words, int64_t zeroed_bytes = 0) {
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(copy_).first(words));
    return {state_ + kStopBytes, zeroed_bytes, bytes.subspan(std::min(kStopBytes, bytes.size()))};
  }

  absl::Status ReturnSwapped() {
    for (const LaidOut::Return& swapped : laid_out_.returns) {
      if (At<bool>(swapped.parity)) {
        RETURN_IF_ERROR(queue_.Copy(swapped.to.address, swapped.from, swapped.to.bytes));
      }
    }
    return queue_.Synchronize();
  }

  absl::Status RunTimeSlice(const Exchange& exchange) {
    RETURN_IF_ERROR(instance_.Begin(queue_, exchange));
    if (!job_.device_loops) {
      for (uint32_t pc = control().resume; pc < plan_.basic_blocks.size(); pc = control().pc)
        RETURN_IF_ERROR(instance_.Run(queue_, pc, Fetching(kWordsIn<Control>)));
      RETURN_IF_ERROR(queue_.Read(state_ + kStopBytes, Fetching(copy_.size()).read));
    }
    if (control().log_used == 0 || !observer_.wants_samples()) return absl::OkStatus();
    const auto log = copy_.begin() + plan_.log_start;
    observer_.OnSamples({log, log + control().log_used}, control().pc == kernels::kPaused);
    return absl::OkStatus();
  }

  const Site& FailedSite() const {
    return plan_.program->sites[job_.source->sites[control().site]];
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
    const Control failure = control();
    const Site& site = FailedSite();
    const std::string cause = absl::Substitute(site.what, failure.values[0], failure.values[1],
                                               fmt::to_string(failure.value_as_float));
    return Within(plan_.program->places[site.where], absl::OutOfRangeError(cause));
  }

  void Report(std::optional<v1::Reason> stop, v1::Result& result) {
    result.set_reason(v1::COMPLETED);
    for (const PlannedLoop& loop : plan_.loops) {
      const auto record = At<LoopRecord>(loop.record);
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
        const auto first = copy_.begin() + loop.record + kWordsIn<LoopRecord>;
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
    } else if (control().failed_loop != 0) {
      const PlannedLoop& loop = plan_.loops[control().failed_loop - 1];
      const auto record = At<LoopRecord>(loop.record);
      result.set_reason(static_cast<v1::Reason>(record.reason));
      result.set_message(MessageOf(loop, record));
      result.set_stopped_in(loop.source->name);
    }
  }

  const LaidOut& laid_out_;
  const Job& job_;
  const Plan& plan_;
  const uint64_t state_;
  Instance& instance_;
  Queue& queue_;
  ReplayObserver& observer_;
  std::vector<uint64_t> copy_;  // of the state, as far as the host needs it
};

}  // namespace

absl::StatusOr<v1::Result> RunReplay(const LaidOut& laid_out, Instance& instance, Queue& queue,
                                     ReplayObserver& observer) {
  return Replayer(laid_out, instance, queue, observer).Run();
}

}  // namespace reprise
