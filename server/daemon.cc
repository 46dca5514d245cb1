#include "server/daemon.h"

#include <sys/resource.h>

#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>

#include "absl/strings/str_join.h"
#include "proto/address.h"
#include "proto/protocol.h"
#include "server/backend/cpu/cpu_backend.h"
#include "server/backend/cuda/cuda_backend.h"
#include "server/backend/cuda/nvrtc.h"
#include "server/flags.h"
#include "server/observe/log.h"
#include "server/shutdown.h"
#include "server/worker/pool.h"
#include "server/worker/serve.h"

namespace reprise {
namespace {

absl::StatusOr<std::unique_ptr<Backend>> NewBackend(const Flags& flags, CodeCache& cache,
                                                    const BackendOptions& options,
                                                    const cuda::DriverLoader& load_driver) {
  if (flags.backend != "cpu") {
    absl::StatusOr<cuda::Driver> driver = load_driver();
    if (driver.ok()) return cuda::NewCudaBackend(cache, *std::move(driver), flags.device, options);
    if (flags.backend == "cuda" || !absl::IsNotFound(driver.status()))
      return Within("cannot use the GPU", driver.status());
    Log(Level::kInfo, "using the CPU, since there is no GPU",
        {{"cause", driver.status().message()}});
  }
  return NewCpuBackend(cache, flags.compiler, flags.threads, options);
}

// This program again, with the daemon's own flags.
std::vector<std::string> WorkerCommand(const Backend& backend, std::span<char*> arguments) {
  std::vector<std::string> command = {"/proc/self/exe", "--worker", backend.info().backend};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

// Each client takes a descriptor, and the usual soft limit is 1,024.
void RaiseFileLimit() {
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// Why no session for kernels can be opened, if so.
absl::Status RequireWorkers(const Flags& flags, const DeviceInfo& device) {
  if (device.exclusive) {
    return absl::FailedPreconditionError(
        "a session for kernels needs a process of its own, but the GPU is in exclusive-process "
        "mode; ask for the default compute mode");
  }
  // A private daemon's user risks no more than with any CUDA program of their own.
  if (device.limits.mps && !flags.is_private) {
    return absl::FailedPreconditionError(
        "under the Multi-Process Service, a fault in one client's kernel would end all sessions; "
        "use a private daemon, or run this one without MPS");
  }
  return absl::OkStatus();
}

absl::Status Describe(Flags flags, const cuda::DriverLoader& load_driver) {
  CodeCache cache("", flags.cache);
  ASSIGN_OR_RETURN(const auto backend, NewBackend(flags, cache, {}, load_driver));
  ASSIGN_OR_RETURN(auto facts, backend->Describe());
  facts["backend"] = backend->info().backend;
  facts["device"] = backend->info().name;
  flags.is_private = true;
  if (backend->info().target == Target::kCuda)
    facts["kernels"] = RequireWorkers(flags, backend->info()).message();
  std::cout << nlohmann::json(facts).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
            << "\n";
  return absl::OkStatus();
}

absl::Status Work(const Flags& flags, const cuda::DriverLoader& load_driver) {
  return ServeAsWorker(
      flags.cache_dir, flags.cache, flags.session,
      [&](CodeCache& cache, std::shared_ptr<Ledger> ledger) {
        return NewBackend(flags, cache, {.max_bytes = flags.max_bytes, .ledger = std::move(ledger)},
                          load_driver);
      });
}

// Empty if there is none. A daemon without one still serves.
std::string UsableStateFolder(const Flags& flags) {
  if (flags.state_folder.empty()) return "";
  const absl::Status status = MakePrivateFolder(flags.state_folder);
  if (status.ok()) return flags.state_folder;
  Log(Level::kWarn, "named sessions will not outlive the daemon; give it another --state-dir",
      {{"cause", status.message()}});
  return "";
}

// Returns once the last call has ended.
absl::Status Listen(const Flags& flags, const Shutdown& shutdown, Lifecycle& lifecycle,
                    Environment& environment) {
  Registry registry(environment, UsableStateFolder(flags));
  Health health(environment.backend, lifecycle);
  std::shared_ptr<void> metrics_page;
  if (!flags.metrics_address.empty()) {
    ASSIGN_OR_RETURN(metrics_page, environment.metrics.Serve(flags.metrics_address, [&] {
      return registry.GetStatus({});
    }));
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Server> server, Server::Start(flags.server, registry, health));
  const DeviceInfo& device = environment.backend.info();
  Log(Level::kInfo, "listening",
      {{"address", absl::StrJoin(flags.server.addresses, " ")},
       {"backend", device.backend},
       {"device", device.name},
       {"version", kVersion}});
  NotifySupervisor("READY=1");
  if (flags.is_private) std::cout << "ready\n" << std::flush;

  shutdown.Await(lifecycle, registry, flags.grace, flags.save_time);
  server.reset();
  // The client may be past removing the socket's folder. It goes only if it is empty.
  if (const auto socket = SocketPath(flags.server.addresses[0]); socket && flags.is_private)
    rmdir(std::filesystem::path(*socket).parent_path().c_str());
  return lifecycle.fault();
}

// `arguments` are those that `flags` were parsed from.
absl::Status Serve(const Flags& flags, std::span<char*> arguments,
                   const cuda::DriverLoader& load_driver) {
  const Shutdown shutdown(flags.is_private);
  RETURN_IF_ERROR(CheckAccess(flags.server));
  RaiseFileLimit();
  Metrics metrics;
  Lifecycle lifecycle;
  CacheOptions cache_options = flags.cache;
  cache_options.on_compile = [&](double seconds) { metrics.CountCompile(seconds); };
  CodeCache cache(flags.cache_dir, cache_options);
  const auto on_fault = [&](const absl::Status& cause) {
    metrics.CountFault(Metrics::Fault::kDevice);
    lifecycle.Fault(cause);
  };
  ASSIGN_OR_RETURN(const std::shared_ptr<Ledger> ledger, Ledger::Create(flags.max_workers));
  ASSIGN_OR_RETURN(const std::unique_ptr<Backend> backend,
                   NewBackend(flags, cache, {flags.max_bytes, on_fault, ledger}, load_driver));
  WorkerPool workers(WorkerCommand(*backend, arguments), flags.max_workers, metrics, *ledger,
                     RequireWorkers(flags, backend->info()));
  Environment environment{*backend,
                          *ledger,
                          cache,
                          metrics,
                          lifecycle,
                          flags.session,
                          flags.allow_kernels ? &workers : nullptr};
  return Listen(flags, shutdown, lifecycle, environment);
}

}  // namespace

int RunDaemon(int argc, char** argv, const cuda::DriverLoader& load_driver) {
  if (argc > 1 && argv[1] == cuda::kNvrtcCommand) return cuda::NvrtcMain({argv + 2, argv + argc});
  cuda::PrepareEnvironment();
  const std::variant<Flags, int> parsed = ParseFlags(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& flags = std::get<Flags>(parsed);
  StartLog(flags.log_level, flags.log_format == "json");
  const absl::Status status = flags.describe ? Describe(flags, load_driver)
                              : flags.worker_backend.empty()
                                  ? Serve(flags, {argv + 1, argv + argc}, load_driver)
                                  : Work(flags, load_driver);
  if (!status.ok()) Log(Level::kError, status.message());
  return status.ok() ? 0 : 1;
}

}  // namespace reprise
