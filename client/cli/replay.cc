#include "client/cli/replay.h"

#include <utf8_validity.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/cli/curves.h"
#include "client/cli/history.h"
#include "client/cli/interrupt.h"
#include "client/cli/plot.h"
#include "client/cli/progress.h"
#include "client/cli/report.h"
#include "client/cli/snapshots.h"
#include "client/cli/transfer.h"
#include "client/formats/output_file.h"

namespace reprise::cli {
namespace {

// Keeps the samples that --history and --plot ask for.
class Recorder {
 public:
  explicit Recorder(const Targets& targets)
      : targets_(targets), resumes_(std::filesystem::exists(targets.resume)) {
    if (!targets.history.empty())
      history_.emplace(targets.history, resumes_ ? RowsBefore(targets.resume) : 0);
    if (!targets.plot.empty()) curves_.emplace();
  }

  bool enabled() const { return history_ || curves_; }

  void Add(const Sample& sample) {
    has_samples_ = true;
    if (history_) history_->Add(sample);
    if (curves_) curves_->Add(sample);
  }

  // Tells whether all files were written.
  bool Write(const std::string& title) {
    const bool history = !history_ || TryToWrite([&] { history_->Finish(); });
    // A run that had ended has its plot.
    const bool plot = !curves_ ||
                      (resumes_ && !has_samples_ && std::filesystem::exists(targets_.plot)) ||
                      TryToWrite([&] {
                        formats::OutputFile file(targets_.plot);
                        file.Write(PlotSvg(*curves_, title));
                        file.Commit();
                      });
    return history && plot;
  }

 private:
  const Targets& targets_;
  const bool resumes_;
  bool has_samples_ = false;
  std::optional<History> history_;
  std::optional<Curves> curves_;
};

// It cancels the replay, and clears `all_written`, if a snapshot cannot be written.
Result Watch(const Executable& executable, const Options& options, const Targets& targets,
             Downloads& downloads, Recorder& recorder, bool& all_written) {
  ReplayProgress progress(options.progress);
  ReplayOptions replay_options{.read = downloads.Reads(),
                               .timeout = options.timeout,
                               .snapshot = NamesOf(targets.snapshots),
                               .snapshot_every = options.snapshot_every,
                               .snapshot_loop = options.snapshot_loop,
                               .checkpoint = targets.checkpoint,
                               .checkpoint_every = options.checkpoint_every,
                               .resume = targets.resume};
  const SnapshotWriter snapshots(executable, targets.snapshots);
  if (!targets.snapshots.empty()) {
    replay_options.on_snapshot = [&](const Snapshot& snapshot) {
      all_written = all_written && snapshots.Write(snapshot);
    };
  }
  if (progress.enabled() || recorder.enabled()) {
    replay_options.on_progress = [&](const Sample& sample) {
      progress.Add(sample);
      recorder.Add(sample);
    };
  }
  ThrowIfInterrupted();
  const BackgroundReplay replay = executable.Start(replay_options);
  bool cancelling = false;
  while (!replay.WaitFor(std::chrono::milliseconds(10))) {
    if ((Interrupted() || !all_written) && !std::exchange(cancelling, true)) replay.Cancel();
    progress.Draw(cancelling);
  }
  return replay.Await();
}

// The file that was written last, if the name has {number}.
std::string Newest(const std::string& pattern) {
  std::string newest = pattern;
  auto latest = std::filesystem::file_time_type::min();
  for (int64_t number = 1; absl::StrContains(pattern, "{number}"); ++number) {
    const std::string path = absl::StrReplaceAll(pattern, {{"{number}", absl::StrCat(number)}});
    std::error_code missing;
    const auto written = std::filesystem::last_write_time(path, missing);
    if (missing) break;
    if (written >= latest) std::tie(newest, latest) = std::pair(path, written);
  }
  return newest;
}

// Tells whether it was written, if one was due.
bool ReportCheckpoint(const Result& result, const std::string& path) {
  const bool stopped = result.reason == Reason::kCancelled || result.reason == Reason::kTimedOut;
  if (!result.checkpoint_error.empty()) {
    PrintProblem(result.checkpoint_error);
  } else if (stopped && result.checkpointed) {
    PrintProblem(absl::StrCat("saved ", Newest(path), "; go on from there with --resume"));
  } else if (stopped && !path.empty()) {
    PrintProblem(absl::StrCat("did not write ", path, ", since no pass came to its end in time"));
  }
  return result.checkpoint_error.empty();
}

}  // namespace

std::string Label(const Signature& signature, const Options& options) {
  if (!signature.name.empty()) return signature.name;
  const std::string stem = std::filesystem::path(options.graph).stem();
  return utf8_range::IsStructurallyValid(stem) ? stem : absl::CHexEscape(stem);
}

Exit ReplayAndReport(const Executable& executable, const Options& options, const std::string& label,
                     const Assignment* point) {
  const Targets targets = point != nullptr ? options.targets.At(point->value) : options.targets;
  Downloads downloads(executable, targets.buffers);
  const Signature signature =
      targets.buffers.empty() ? Signature() : executable.Describe().signature;
  Recorder recorder(targets);
  const Undisturbed until_written;
  bool all_written = true;
  const Result result = Watch(executable, options, targets, downloads, recorder, all_written);
  // Nobody else can cancel in a session without a name.
  if (options.spread && result.reason == Reason::kCancelled && !Interrupted() && all_written)
    throw Error(Code::kUnavailable, "the daemon is shutting down");

  const std::string where =
      point != nullptr ? absl::StrCat(", ", point->name, "=", point->value) : "";
  if (!result.ok()) downloads.DropResults(signature);
  bool fetched = true;
  if (result.interrupted) {
    PrintProblem(
        "a pass was cut short, so the buffers that the graph writes hold no whole iterate");
    // A daemon that is shutting down may be gone by now, which must not cost the report.
    try {
      downloads.Fetch();
    } catch (const Error& error) {
      PrintProblem("could not read them: " + error.message());
      fetched = false;
    }
  }
  const bool arrays_written = fetched && downloads.Write(/*partial=*/result.interrupted);
  const bool samples_written = recorder.Write(absl::StrCat(label, where, ": ", result.summary()));
  all_written &= ReportCheckpoint(result, targets.checkpoint);
  PrintResult(options, result, point);
  if (recorder.enabled() && result.dropped_samples > 0) {
    PrintProblem(absl::StrCat(result.dropped_samples,
                              " samples came too fast and were lost; raise the monitors' `every`"));
  }
  if (!arrays_written || !samples_written || !all_written) return Exit::kError;
  return result.ok() ? Exit::kOk : Exit::kStopped;
}

}  // namespace reprise::cli
