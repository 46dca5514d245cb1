#include "server/daemon.h"

#include <poll.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/signalfd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <span>

#include "absl/log/initialize.h"
#include "server/backend/cpu/cpu_backend.h"
#include "server/backend/cuda/cuda_backend.h"
#include "server/backend/cuda/nvrtc.h"
#include "server/base/file.h"
#include "server/flags.h"
#include "server/rpc/server.h"
#include "server/rpc/socket.h"
#include "server/worker/pool.h"
#include "server/worker/serve.h"

namespace reprise {
namespace {

absl::StatusOr<std::unique_ptr<Backend>> NewBackend(const Flags& flags, CodeCache& cache,
                                                    const cuda::DriverLoader& load_driver) {
  if (flags.backend != "cpu") {
    absl::StatusOr<cuda::Driver> driver = load_driver();
    if (driver.ok()) return cuda::NewCudaBackend(cache, *std::move(driver), flags.device);
    if (flags.backend == "cuda" || !absl::IsNotFound(driver.status()))
      return Within("cannot use the GPU", driver.status());
    spdlog::info("using the CPU, since there is no GPU ({})", driver.status().message());
  }
  return NewCpuBackend(cache, flags.compiler, flags.threads);
}

// Until a signal comes or, for a private daemon, its client lets go of standard input.
void AwaitEnd(const sigset_t& signals, bool is_private) {
  const Descriptor signalled(signalfd(-1, &signals, SFD_CLOEXEC));
  std::array<pollfd, 2> watched = {{{signalled.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
  char byte = 0;
  while (TEMP_FAILURE_RETRY(poll(watched.data(), is_private ? 2 : 1, -1)) > 0 &&
         watched[0].revents == 0 && read(STDIN_FILENO, &byte, 1) > 0) {
  }
}

// This program again, with the daemon's own flags.
std::vector<std::string> WorkerCommand(const Backend& backend, std::span<char*> words) {
  std::vector<std::string> command = {"/proc/self/exe", "--worker", backend.info().backend};
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

absl::Status Work(const Flags& flags, const cuda::DriverLoader& load_driver) {
  CodeCache cache(flags.cache_dir);
  return ServeAsWorker(cache, flags.session, [&] { return NewBackend(flags, cache, load_driver); });
}

// `words` are those that `flags` were parsed from.
absl::Status Serve(const Flags& flags, std::span<char*> words,
                   const cuda::DriverLoader& load_driver) {
  // Blocked before any thread starts, so that all inherit it.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  const std::optional<std::string> socket = SocketPath(flags.listen);
  if (!socket && !flags.insecure) {
    return Invalid("whoever reaches ", Quoted(flags.listen),
                   " could use this daemon; listen on unix:PATH, or pass --insecure");
  }
  CodeCache cache(flags.cache_dir);
  ASSIGN_OR_RETURN(const std::unique_ptr<Backend> backend, NewBackend(flags, cache, load_driver));
  WorkerPool workers(WorkerCommand(*backend, words), flags.max_workers);
  Environment environment{*backend, cache, flags.session, flags.allow_kernels ? &workers : nullptr};
  Registry registry(environment);
  ASSIGN_OR_RETURN(std::unique_ptr<Server> server, Server::Start(flags.listen, registry));
  spdlog::info("listening on {} with the {} back end: {}", flags.listen, backend->info().backend,
               backend->info().name);
  if (flags.is_private) std::cout << "ready\n" << std::flush;

  AwaitEnd(signals, flags.is_private);
  spdlog::info("stopping");
  // If a call does not return, as one that waits for a compiler may not, SIGALRM ends the process.
  alarm(10);
  server.reset();
  // gRPC has removed the socket. Its folder goes only if it is empty.
  if (flags.is_private && socket) rmdir(std::filesystem::path(*socket).parent_path().c_str());
  return absl::OkStatus();
}

}  // namespace

int RunDaemon(int argc, char** argv, const cuda::DriverLoader& load_driver) {
  if (argc > 1 && argv[1] == cuda::kNvrtcCommand) return cuda::NvrtcMain(argv[2]);
  const std::variant<Flags, int> parsed = ParseFlags(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& flags = std::get<Flags>(parsed);
  absl::InitializeLog();
  spdlog::set_default_logger(spdlog::stderr_color_mt("reprised"));
  spdlog::set_level(spdlog::level::from_str(flags.log_level));
  const absl::Status status = flags.worker_backend.empty()
                                  ? Serve(flags, {argv + 1, argv + argc}, load_driver)
                                  : Work(flags, load_driver);
  if (!status.ok()) spdlog::error("{}", status.message());
  return status.ok() ? 0 : 1;
}

}  // namespace reprise
