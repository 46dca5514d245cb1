#include "client/cli/sweep.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/interrupt.h"
#include "client/cli/replay.h"
#include "client/cli/report.h"
#include "client/cli/transfer.h"

namespace reprise::cli {
namespace {

// What every point of a sweep starts from.
class StartingState {
 public:
  // To be made before the first replay. `arguments` leave out the name that is swept.
  StartingState(const Session& session, const Signature& signature, const Arguments& arguments,
                const std::string& swept) {
    for (const Declaration& declared : signature.buffers) {
      const auto given = std::ranges::find(arguments, declared.name, &Argument::name);
      if (given == arguments.end()) {
        if (declared.written && declared.name != swept) fills_.emplace_back(declared.name, 0);
      } else if (const Buffer* bound = std::get_if<Buffer>(&given->value); bound == nullptr) {
        fills_.push_back(*given);
      } else if (declared.written || signature.program) {  // It may write others at another point.
        const Buffer saved = session.Zeros(bound->type(), {bound->size()});
        saved.CopyFrom(*bound);
        copies_.emplace_back(*bound, saved);
      }
    }
  }

  // Puts every buffer back, and moves to another point.
  void Restore(const Executable& executable, const Argument& point) const {
    for (const auto& [bound, saved] : copies_) bound.CopyFrom(saved);
    Arguments arguments = fills_;
    arguments.push_back(point);
    executable.UpdateAndWait(arguments);
  }

 private:
  Arguments fills_;
  std::vector<std::pair<Buffer, Buffer>> copies_;
};

// Runs points on one daemon.
class Runner {
 public:
  Runner(const Options& options, const Endpoint& daemon, SharedInputs* inputs) : options_(options) {
    session_ = Session::Open({.address = daemon.address,
                              .backend = options.backend,
                              .device = options.device,
                              .kernels = NeedsKernels(options.graph),
                              .tls = daemon.tls});
    CatchInterrupts();
    graph_ = Interruptibly([&] { return session_.LoadFile(options.graph); });
    signature_ = graph_.signature();
    for (const Assignment& point : options.sweep)
      CheckTargets(signature_, options.targets.At(point.value), /*instantiated=*/false);
    arguments_ = MakeArguments(session_, signature_, options, inputs);
  }

  // Throws if the session has ended.
  Exit Run(const Assignment& point) {
    if (Interrupted()) return Exit::kStopped;
    try {
      MoveTo(point);
      return ReplayAndReport(*executable_, options_, Label(signature_, options_), &point);
    } catch (const Error& error) {
      if (error.code() == Code::kUnavailable || error.code() == Code::kAborted) throw;
      PrintProblem(absl::StrCat(point.name, "=", point.value, ": ", error.what()));
      return Exit::kError;
    }
  }

 private:
  void MoveTo(const Assignment& assignment) {
    const Argument point = NumberArgument(signature_, assignment);
    const Interruptible compiling;
    if (executable_) {
      start_->Restore(*executable_, point);
    } else {
      Arguments arguments = arguments_;
      arguments.push_back(point);
      const Executable executable = graph_.Instantiate(arguments, options_.loop_mode);
      const Signature signature = executable.Describe().signature;
      CheckTargets(signature, options_.targets.At(assignment.value));
      start_.emplace(session_, signature, arguments_, point.name);
      executable_ = executable;
    }
  }

  const Options& options_;
  Session session_;
  Graph graph_;
  Signature signature_;
  Arguments arguments_;
  std::optional<StartingState> start_;
  std::optional<Executable> executable_;  // Made at the first point that the graph accepts.
};

// Hands points to the daemons' threads.
class Schedule {
 public:
  Schedule(const Options& options, size_t daemons) : options_(options), daemons_(daemons) {
    for (const Assignment& point : options.sweep) waiting_.push_back(&point);
  }

  // Returns when every point is done, or this daemon is of no more use.
  void Work(const Endpoint& daemon) {
    std::optional<Runner> runner;
    while (const Assignment* point = Take()) {
      try {
        if (!runner) runner.emplace(options_, daemon, options_.spread ? &inputs_ : nullptr);
        Finish(runner->Run(*point));
      } catch (const std::exception& error) {
        GiveBack(*point, daemon, error);
        return;
      }
    }
  }

  // Once all work has returned.
  Exit Outcome() {
    const absl::MutexLock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    return worst_;
  }

 private:
  // A point that is under way may yet come back.
  const Assignment* Take() {
    const absl::MutexLock lock(mutex_);
    while (!failure_ && waiting_.empty() && under_way_ > 0) changed_.Wait(&mutex_);
    if (failure_ || waiting_.empty()) return nullptr;
    ++under_way_;
    const Assignment* point = waiting_.front();
    waiting_.pop_front();
    return point;
  }

  void Finish(Exit exit) {
    const absl::MutexLock lock(mutex_);
    if (worst_ != Exit::kError && exit != Exit::kOk) worst_ = exit;
    --under_way_;
    changed_.SignalAll();
  }

  // While `error` is being handled.
  void GiveBack(const Assignment& point, const Endpoint& daemon, const std::exception& error) {
    const auto* refusal = dynamic_cast<const Error*>(&error);
    const bool lost = refusal != nullptr && (refusal->code() == Code::kUnavailable ||
                                             refusal->reason() == "TOO_MANY_SESSIONS");
    const absl::MutexLock lock(mutex_);
    if (lost && --daemons_ > 0) {
      PrintProblem(absl::StrCat(point.name, "=", point.value, " moves from ", daemon.address,
                                " to another daemon: ", error.what()));
    } else if (!failure_) {
      failure_ = std::current_exception();
    }
    waiting_.push_front(&point);
    --under_way_;
    changed_.SignalAll();
  }

  const Options& options_;
  SharedInputs inputs_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  size_t daemons_ ABSL_GUARDED_BY(mutex_);
  std::deque<const Assignment*> waiting_ ABSL_GUARDED_BY(mutex_);
  int under_way_ ABSL_GUARDED_BY(mutex_) = 0;
  Exit worst_ ABSL_GUARDED_BY(mutex_) = Exit::kOk;
  std::exception_ptr failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

Exit Sweep(const Options& options) {
  const std::vector<Endpoint> daemons = options.server.empty()
                                            ? std::vector<Endpoint>(1)
                                            : ResolveDaemons(options.server, options.tls);
  Options shared = options;
  shared.spread = daemons.size() > 1;
  if (shared.spread) shared.progress = false;  // There is one line to draw on.
  Schedule schedule(shared, daemons.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(daemons.size());
    for (const Endpoint& daemon : daemons) threads.emplace_back([&] { schedule.Work(daemon); });
  }
  return schedule.Outcome();
}

}  // namespace reprise::cli
