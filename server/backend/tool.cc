#include "server/backend/tool.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "os/spawn.h"
#include "server/base/abandon.h"
#include "server/base/file.h"

namespace reprise {
namespace {

constexpr int kSeconds = 120;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// NVRTC runs in a copy of this program, whose shadow memory would count.
constexpr rlim_t kBytes = RLIM_INFINITY;
#else
constexpr rlim_t kBytes = rlim_t{4} << 30;
#endif
constexpr int kLookEveryMs = 50;

// Whether all that held the other end of `pipe` have exited, within that time.
bool HungUp(const Descriptor& pipe, int milliseconds) {
  pollfd gone = {pipe.get(), POLLIN, 0};
  return TEMP_FAILURE_RETRY(poll(&gone, 1, milliseconds)) != 0;
}

// It counts looks, not the clock's time, which runs on while a batch system has the job suspended.
absl::Status AwaitTool(const Descriptor& pipe) {
  for (int waited_ms = 0; waited_ms < kSeconds * 1000; waited_ms += kLookEveryMs) {
    if (HungUp(pipe, kLookEveryMs)) return absl::OkStatus();
    if (Abandoned()) return AbandonedError();
  }
  return absl::ResourceExhaustedError(
      absl::StrCat("the compiler ran past its limit of ", kSeconds, " s"));
}

absl::Status ToolFailure(int wait_status, std::string_view log) {
  log = absl::StripAsciiWhitespace(log).substr(0, 4000);
  if (!WIFSIGNALED(wait_status)) {
    if (!log.empty()) return absl::InternalError(absl::StrCat("the compiler failed: ", log));
    return absl::InternalError(absl::StrCat("the compiler failed with status ",
                                            WEXITSTATUS(wait_status), ", and printed nothing"));
  }
  const int signal = WTERMSIG(wait_status);
  const bool starved = signal == SIGKILL || signal == SIGXCPU || signal == SIGXFSZ;
  return {
      starved ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInternal,
      absl::StrCat("the compiler was killed by signal ", signal, " (", strsignal(signal), ")",
                   signal == SIGKILL ? ", as happens when memory or processor time runs out" : "",
                   log.empty() ? "" : ": ", log)};
}

}  // namespace

absl::StatusOr<std::string> RunTool(const std::vector<std::string>& arguments,
                                    std::string_view input, const std::string& temporary_folder) {
  ASSIGN_OR_RETURN(const Descriptor in, MemoryFile(input));
  ASSIGN_OR_RETURN(const Descriptor out, MemoryFile(""));
  ASSIGN_OR_RETURN(const Descriptor errors, MemoryFile(""));
  // The child holds one end of this pipe, so its exit can be awaited with a time limit.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "pipe");
  const Descriptor watched(ends[0]);
  Descriptor held(ends[1]);
  os::SpawnOptions options = {.files = {in.get(), out.get(), errors.get(), held.get()}};
  if (!temporary_folder.empty()) options.variables["TMPDIR"] = temporary_folder;
  const auto [pid, error] = os::Spawn(arguments, options);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot run " + Quoted(arguments[0]));
  held = Descriptor();
  const rlimit memory = {kBytes, kBytes};
  const rlimit time = {kSeconds, kSeconds};
  prlimit(pid, RLIMIT_DATA, &memory, nullptr);
  prlimit(pid, RLIMIT_CPU, &time, nullptr);

  const absl::Status outcome = AwaitTool(watched);
  if (!outcome.ok()) {
    kill(-pid, SIGKILL);
    HungUp(watched, 1000);  // Its own children must be done with the folder, too.
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  RETURN_IF_ERROR(outcome);
  if (status == 0) return ReadFile(out.path());
  ASSIGN_OR_RETURN(const std::string log, ReadFile(errors.path()));
  return ToolFailure(status, log);
}

absl::StatusOr<std::string> BuildSharedObject(const std::string& compiler,
                                              const std::vector<std::string>& flags,
                                              std::string_view source) {
  std::error_code ignored;
  std::string folder = std::filesystem::temp_directory_path(ignored) / "reprise-build-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, folder);
  const absl::Cleanup remove = [&] { std::filesystem::remove_all(folder, ignored); };
  const std::string output = folder + "/kernels.so";
  std::vector<std::string> arguments = {compiler, "-shared", "-fPIC", "-pipe", "-o",
                                        output,   "-x",      "c++",   "-"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  RETURN_IF_ERROR(RunTool(arguments, source, folder).status());
  return ReadFile(output);
}

}  // namespace reprise
