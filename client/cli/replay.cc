#include "client/cli/replay.h"

#include <utf8_validity.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cli/curves.h"
#include "client/cli/history.h"
#include "client/cli/interrupt.h"
#include "client/cli/plot.h"
#include "client/cli/progress.h"
#include "client/cli/report.h"
#include "client/cli/transfer.h"
#include "client/formats/output_file.h"

namespace reprise::cli {
namespace {

// Keeps the samples that --history and --plot ask for.
class Recorder {
 public:
  explicit Recorder(const Targets& targets) : targets_(targets) {
    if (!targets.history.empty()) history_.emplace(targets.history);
    if (!targets.plot.empty()) curves_.emplace();
  }

  bool enabled() const { return history_ || curves_; }

  void Add(const Sample& sample) {
    if (history_) history_->Add(sample);
    if (curves_) curves_->Add(sample);
  }

  // Tells whether all files were written.
  bool Write(const std::string& title) {
    const bool history = !history_ || TryToWrite([&] { history_->Write(); });
    const bool plot = !curves_ || TryToWrite([&] {
      formats::OutputFile file(targets_.plot);
      file.Write(PlotSvg(*curves_, title));
      file.Commit();
    });
    return history && plot;
  }

 private:
  const Targets& targets_;
  std::optional<History> history_;
  std::optional<Curves> curves_;
};

Result Watch(const Executable& executable, const Options& options, Downloads& downloads,
             Recorder& recorder) {
  ReplayProgress progress(options.progress);
  ReplayOptions replay_options{.read = downloads.Reads(), .timeout = options.timeout};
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
    if (Interrupted() && !std::exchange(cancelling, true)) replay.Cancel();
    progress.Draw(cancelling);
  }
  return replay.Await();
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
  const Result result = Watch(executable, options, downloads, recorder);
  // Nobody else can cancel in a session without a name.
  if (options.spread && result.reason == Reason::kCancelled && !Interrupted())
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
  PrintResult(options, result, point);
  if (recorder.enabled() && result.dropped_samples > 0) {
    PrintProblem(absl::StrCat(result.dropped_samples,
                              " samples came too fast and were lost; raise the monitors' `every`"));
  }
  if (!arrays_written || !samples_written) return Exit::kError;
  return result.ok() ? Exit::kOk : Exit::kStopped;
}

}  // namespace reprise::cli
