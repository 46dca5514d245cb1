#include "server/runtime/replay.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <utility>

#include "server/runtime/replay_result.h"

namespace reprise {
namespace {

using kernels::Control;

// The state starts with the stop word, which another thread may write while the replay runs.
constexpr size_t kStopBytes = offsetof(Control, pc);

class Replayer {
 public:
  Replayer(const LaidOut& laid_out, const Binding& binding, Instance& instance, Queue& queue,
           ReplayObserver& observer)
      : laid_out_(laid_out),
        binding_(binding),
        job_(laid_out.job),
        plan_(*job_.plan),
        state_(laid_out.state->address),
        instance_(instance),
        queue_(queue),
        observer_(observer),
        fetched_(observer.wants_samples()   ? plan_.log_start + plan_.log_words
                 : laid_out.returns.empty() ? plan_.header_words
                                            : plan_.log_start),
        copy_(std::max<size_t>(fetched_, plan_.log_start)) {}

  absl::StatusOr<v1::Result> Run(const ReplayStart& start) {
    // Earlier writes and fills are not the replay's time.
    RETURN_IF_ERROR(queue_.Synchronize());
    const auto began = std::chrono::steady_clock::now();
    if (!start.words.empty() || !start.watched.empty()) {
      RETURN_IF_ERROR(Prepare(start));
    }
    const bool ended = control().resume == kernels::kFinished;
    Pause pause =
        PauseAt(ended || control().resume == 0 ? kAtStart : static_cast<int>(control().paused_in));
    ASSIGN_OR_RETURN(Verdict verdict, ended ? Verdict() : observer_.OnPause(pause));
    while (!verdict.stop && control().resume != kernels::kFinished) {
      RETURN_IF_ERROR(Await(verdict.awaited));
      Exchange exchange =
          Fetching(job_.device_loops ? fetched_ : 0, stale_ ? StateBytes().size() : 0);
      bool gave_up = false;
      if (pause.outermost && pause.goes_on && !observer_.WantsToStop())
        exchange.gives_up = [&] { return gave_up = observer_.WantsToStop(); };
      const absl::Status status = RunTimeSlice(exchange);
      if (gave_up) {
        pause.due = false;
      } else {
        RETURN_IF_ERROR(status);
        stale_ = false;
        if (control().pc != kernels::kPaused) break;
        pause = PauseAt(control().paused_in);
      }
      ASSIGN_OR_RETURN(verdict, observer_.OnPause(pause));
    }
    RETURN_IF_ERROR(ReturnSwapped());
    v1::Result result;
    result.set_seconds(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    result.set_interrupted(verdict.stop && !pause.outermost);
    if (const std::optional<v1::Reason> reason = observer_.Interrupted()) {
      result.set_interrupted(true);
      verdict.stop = reason;
      RETURN_IF_ERROR(queue_.Zero(state_, kStopBytes));
    }
    RETURN_IF_ERROR(FillResult(View(), verdict.stop, observer_, result));
    return result;
  }

 private:
  DeviceState View() const { return {laid_out_, binding_, copy_}; }
  Control control() const { return View().control(); }

  Pause PauseAt(int loop) {
    const auto state = [this] { return WholeState(); };
    if (loop == kAtStart) return {loop, true, true, false, state};
    return {loop, static_cast<int>(control().resume) == plan_.loops[loop].first,
            plan_.loops[loop].depth == 0, control().paused_due != 0, state};
  }

  absl::StatusOr<DeviceState> WholeState() {
    if (!stale_ && std::cmp_less(fetched_, plan_.log_start)) {
      RETURN_IF_ERROR(queue_.Read(state_ + kStopBytes, StateBytes()));
    }
    return View();
  }

  // Reads that many of the state's first words. It leaves the stop word alone.
  Exchange Fetching(size_t words, int64_t zeroed_bytes = 0) {
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(copy_).first(words));
    return {state_ + kStopBytes, zeroed_bytes, bytes.subspan(std::min(kStopBytes, bytes.size()))};
  }
  std::span<std::byte> StateBytes() { return Fetching(plan_.log_start).read; }

  absl::Status Store(const Control& control) {
    std::memcpy(copy_.data(), &control, sizeof(control));
    stale_ = false;
    RETURN_IF_ERROR(queue_.Write(state_ + kStopBytes, StateBytes()));
    return queue_.Synchronize();
  }

  absl::Status Prepare(const ReplayStart& start) {
    std::ranges::copy(start.words, copy_.begin());
    Control first = control();
    first.period = start.period;
    for (int loop : start.watched) {
      first.watched |= 1U << loop % kernels::kWatchBits;
      if (const int period = plan_.loops[loop].source->period; period != kNone)
        copy_[plan_.homes.at(period)] = start.period;
    }
    if (first.resume != 0 && first.resume != kernels::kFinished &&
        plan_.basic_blocks[0].exit.may_restore) {
      Control restoring = {};
      restoring.restoring = 1;
      RETURN_IF_ERROR(Store(restoring));
      RETURN_IF_ERROR(RunTimeSlice(Fetching(job_.device_loops ? fetched_ : 0)));
    }
    return Store(first);
  }

  absl::Status Await(uint32_t kinds) {
    if (control().awaited == kinds || stale_) return absl::OkStatus();
    RETURN_IF_ERROR(
        queue_.Write(state_ + offsetof(Control, awaited), std::as_bytes(std::span(&kinds, 1))));
    return queue_.Synchronize();
  }

  absl::Status ReturnSwapped() {
    for (const LaidOut::Return& swapped : laid_out_.returns) {
      if (View().At<bool>(swapped.parity)) {
        RETURN_IF_ERROR(queue_.Copy(swapped.to.address, swapped.from, swapped.to.bytes));
      }
    }
    return queue_.Synchronize();
  }

  absl::Status RunTimeSlice(const Exchange& exchange) {
    RETURN_IF_ERROR(instance_.Begin(queue_, exchange));
    if (!job_.device_loops) {
      for (uint32_t pc = control().resume; pc < plan_.basic_blocks.size(); pc = control().pc)
        RETURN_IF_ERROR(instance_.Run(queue_, pc, Fetching(kernels::kWordsIn<Control>)));
      RETURN_IF_ERROR(queue_.Read(state_ + kStopBytes, Fetching(fetched_).read));
    }
    if (control().log_used == 0 || !observer_.wants_samples()) return absl::OkStatus();
    const auto log = copy_.begin() + plan_.log_start;
    observer_.OnSamples({log, log + control().log_used}, control().pc == kernels::kPaused);
    return absl::OkStatus();
  }

  const LaidOut& laid_out_;
  const Binding& binding_;
  const Job& job_;
  const Plan& plan_;
  const uint64_t state_;
  Instance& instance_;
  Queue& queue_;
  ReplayObserver& observer_;
  const size_t fetched_;        // the words of the state that come back with each time slice
  std::vector<uint64_t> copy_;  // of the state
  bool stale_ = true;           // the device still has the last replay's
};

}  // namespace

absl::StatusOr<v1::Result> RunReplay(const LaidOut& laid_out, const Binding& binding,
                                     Instance& instance, Queue& queue, const ReplayStart& start,
                                     ReplayObserver& observer) {
  return Replayer(laid_out, binding, instance, queue, observer).Run(start);
}

}  // namespace reprise
