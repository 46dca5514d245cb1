// The commands that take a description and leave nothing behind: run, check and explain.
#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/replay.h"
#include "client/cli/report.h"
#include "client/cli/transfer.h"

namespace reprise::cli {
namespace {

Session OpenFor(const Options& options, const std::string& backend, bool kernels = false) {
  return Session::Open({.address = options.server,
                        .backend = backend,
                        .device = options.device,
                        .kernels = kernels});
}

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
      } else if (declared.written) {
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

Exit Worse(Exit a, Exit b) { return a == Exit::kError || b == Exit::kOk ? a : b; }

Exit Sweep(const Session& session, const Graph& graph, const Options& options,
           const std::string& label) {
  const Signature signature = graph.signature();
  for (const Assignment& point : options.sweep)
    CheckTargets(signature, options.targets.At(point.value));
  Arguments arguments = MakeArguments(session, signature, options);
  const StartingState start(session, signature, arguments, options.sweep.front().name);
  arguments.push_back(NumberArgument(signature, options.sweep.front()));
  const Executable executable = graph.Instantiate(arguments, options.loop_mode);

  Exit worst = Exit::kOk;
  for (const Assignment& point : options.sweep) {
    if (Interrupted()) return Worse(worst, Exit::kStopped);
    try {
      if (&point != &options.sweep.front())
        start.Restore(executable, NumberArgument(signature, point));
      worst = Worse(worst, ReplayAndReport(executable, options, label, &point));
    } catch (const Error& error) {
      if (error.code() == Code::kUnavailable || error.code() == Code::kAborted) throw;
      PrintProblem(absl::StrCat(point.name, "=", point.value, ": ", error.what()));
      worst = Exit::kError;
    }
  }
  return worst;
}

}  // namespace

Exit RunCommand(const Options& options) {
  const Session session = OpenFor(options, options.backend, NeedsKernels(options.graph));
  CatchInterrupts();
  const Graph graph = session.LoadFile(options.graph);
  const Signature signature = graph.signature();
  const std::string label = signature.name.empty()
                                ? std::filesystem::path(options.graph).stem().string()
                                : signature.name;
  if (!options.sweep.empty()) return Sweep(session, graph, options, label);
  CheckTargets(signature, options.targets);
  const Executable executable =
      graph.Instantiate(MakeArguments(session, signature, options), options.loop_mode);
  return ReplayAndReport(executable, options, label);
}

Exit CheckCommand(const Options& options) {
  const bool spare_the_gpu = options.server.empty() && options.backend.empty() && !options.device;
  const Session session = OpenFor(options, spare_the_gpu ? "cpu" : options.backend);
  PrintSignature(options, session.LoadFile(options.graph).signature());
  return Exit::kOk;
}

Exit ExplainCommand(const Options& options) {
  const Session session = OpenFor(options, options.backend);
  const Graph graph = session.LoadFile(options.graph);
  const Explanation plan =
      graph.Explain(MakeArguments(session, graph.signature(), options), options.loop_mode);
  PrintLine(options.json ? plan.json : options.dot ? plan.dot : plan.text);
  return Exit::kOk;
}

}  // namespace reprise::cli
