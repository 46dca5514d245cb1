#include "client/connection/private_daemon.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/failure.h"
#include "os/spawn.h"

namespace reprise::client {
namespace {

namespace fs = std::filesystem;

constexpr char kProgram[] = "reprised";
// Generous, because waking a GPU driver on a busy node can take a minute.
constexpr std::chrono::milliseconds kStartLimit = std::chrono::minutes(3);
constexpr std::chrono::seconds kExitLimit(5);

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<fs::path> Candidates() {
  std::vector<fs::path> paths;
  std::error_code ignored;
  const fs::path program = fs::read_symlink("/proc/self/exe", ignored);
  if (!program.empty()) paths.push_back(program.parent_path() / kProgram);

  Dl_info info;
  if (dladdr(reinterpret_cast<void*>(&FindDaemon), &info) != 0) {
    const fs::path library = fs::canonical(info.dli_fname, ignored);
    if (!library.empty()) paths.push_back(library.parent_path().parent_path() / "bin" / kProgram);
  }

  // bazel-bin is a link to bazel-out/CONFIGURATION/bin.
  for (fs::path folder = program; folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder.parent_path().parent_path().filename() == "bazel-out") {
      paths.push_back(folder / "server" / kProgram);
    }
  }

  const std::string search = Variable("PATH");
  for (std::string_view folder : absl::StrSplit(search, ':', absl::SkipEmpty())) {
    paths.push_back(fs::path(folder) / kProgram);
  }
  return paths;
}

// Under $TMPDIR, unless a socket's path would be too long there, or it is gone.
std::string MakeFolder() {
  for (const std::string& parent : {Variable("TMPDIR"), std::string("/tmp")}) {
    std::string folder = parent + "/reprise-XXXXXX";
    const bool fits = folder.size() + sizeof("/s") <= sizeof(sockaddr_un::sun_path);
    const bool plain = parent.find_first_of("%?#, ") == std::string::npos;  // An address is a URI.
    if (parent.starts_with('/') && fits && plain && mkdtemp(folder.data()) != nullptr)
      return folder;
  }
  Fail(Code::kUnavailable, "cannot make a folder for a private daemon in /tmp: ", ErrnoText());
}

void Close(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

// Neither end takes the number of a standard stream that the program has closed.
void MakePipe(int& reader, int& writer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) == 0) {
    const absl::Cleanup close_originals = [&] {
      for (int end : ends) close(end);
    };
    reader = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    writer = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (reader >= 0 && writer >= 0) return;
  }
  Fail(Code::kResourceExhausted, "cannot make a pipe to a private daemon: ", ErrnoText());
}

}  // namespace

std::string FindDaemon() {
  if (std::string given = Variable("REPRISE_DAEMON"); !given.empty()) return given;
  for (const fs::path& path : Candidates()) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return path;
  }
  Fail(Code::kUnavailable,
       "cannot find reprised to start a private daemon: put it on PATH, set REPRISE_DAEMON to its "
       "path, or set REPRISE_SERVER to the address of a running one");
}

PrivateDaemon::PrivateDaemon(const std::string& program, const std::vector<std::string>& flags)
    : folder_(MakeFolder()), address_("unix:" + folder_ + "/s") {
  absl::Cleanup undo = [this] { Stop(); };
  Spawn(program, flags);
  if (!AwaitReady()) {
    const int status = Stop();
    Fail(Code::kUnavailable, "the private daemon ", program,
         WIFSIGNALED(status) ? absl::StrCat(" was ended by signal ", WTERMSIG(status))
                             : absl::StrCat(" exited with status ", WEXITSTATUS(status)),
         " before it was ready; its own message is on standard error");
  }
  std::move(undo).Cancel();
}

PrivateDaemon::~PrivateDaemon() { Stop(); }

void PrivateDaemon::Spawn(const std::string& program, const std::vector<std::string>& flags) {
  std::vector<std::string> command = {program, "--private", "--listen", address_};
  command.insert(command.end(), flags.begin(), flags.end());

  int its_input = -1;
  int its_output = -1;
  const absl::Cleanup release = [&] {
    Close(its_input);
    Close(its_output);
  };
  MakePipe(its_input, input_);
  MakePipe(output_, its_output);
  const auto [pid, error] =
      os::Spawn(std::move(command), {.files = {its_input, its_output}, .clean_slate = true});
  if (error) {
    Fail(Code::kUnavailable, "cannot start the private daemon ", program, ": ", error.message());
  }
  pid_ = pid;
}

bool PrivateDaemon::AwaitReady() const {
  std::string line;
  while (true) {
    pollfd output{.fd = output_, .events = POLLIN, .revents = 0};
    const int ready = poll(&output, 1, static_cast<int>(kStartLimit.count()));
    if (ready == 0) Fail(Code::kDeadlineExceeded, "the private daemon did not become ready");
    char next = 0;
    const ssize_t got = ready < 0 ? -1 : read(output_, &next, 1);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    if (next != '\n') {
      line += next;
    } else if (std::exchange(line, "") == "ready") {
      return true;
    }
  }
}

int PrivateDaemon::Stop() {
  Close(input_);
  int status = 0;
  const auto deadline = std::chrono::steady_clock::now() + kExitLimit;
  while (pid_ != 0 && waitpid(pid_, &status, WNOHANG) == 0) {
    // A forked copy of this program may hold the pipe open.
    if (std::chrono::steady_clock::now() > deadline) kill(-pid_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  pid_ = 0;
  Close(output_);
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(std::exchange(folder_, ""), ignored);
  return status;
}

}  // namespace reprise::client
