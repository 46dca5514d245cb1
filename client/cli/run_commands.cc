// The commands that take a description and leave nothing behind: run, check and explain.
#include "client/cli/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/replay.h"
#include "client/cli/report.h"
#include "client/cli/sweep.h"
#include "client/cli/transfer.h"

namespace reprise::cli {
namespace {

Session OpenFor(const Options& options, const std::string& backend, bool kernels = false) {
  return Session::Open({.address = options.server,
                        .backend = backend,
                        .device = options.device,
                        .kernels = kernels,
                        .tls = options.tls});
}

}  // namespace

Exit RunCommand(const Options& options) {
  if (!options.sweep.empty()) return Sweep(options);
  const Session session = OpenFor(options, options.backend, NeedsKernels(options.graph));
  CatchInterrupts();
  const Graph graph = Interruptibly([&] { return session.LoadFile(options.graph); });
  const Signature signature = graph.signature();
  CheckTargets(signature, options.targets, /*instantiated=*/false);
  const Arguments arguments = MakeArguments(session, signature, options);
  const Executable executable =
      Interruptibly([&] { return graph.Instantiate(arguments, options.loop_mode); });
  if (signature.program) CheckTargets(executable.Describe().signature, options.targets);
  return ReplayAndReport(executable, options, Label(signature, options));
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
  const Arguments arguments = MakeArguments(session, graph.signature(), options);
  if (options.ir) {
    PrintLine(graph.ExplainIr(arguments, options.loop_mode));
  } else {
    const Explanation plan = graph.Explain(arguments, options.loop_mode);
    PrintLine(options.json ? plan.json : options.dot ? plan.dot : plan.text);
  }
  return Exit::kOk;
}

}  // namespace reprise::cli
