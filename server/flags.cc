#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "absl/time/time.h"
#include "proto/protocol.h"

namespace reprise {
namespace {

std::string DefaultCacheDir() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0')
    return std::string(cache) + "/reprise";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.cache/reprise" : "";
}

}  // namespace

std::variant<Flags, int> ParseFlags(int argc, char** argv) {
  Flags flags;
  flags.listen = DefaultAddress();
  flags.cache_dir = DefaultCacheDir();
  CLI::App app("Owns a GPU, and replays described iterations on it for its clients.", "reprised");
  app.set_version_flag("--version", kVersion);
  app.option_defaults()->always_capture_default();
  app.add_option("--listen", flags.listen, "unix:PATH or HOST:PORT");
  app.add_flag("--insecure", flags.insecure,
               "Allow an address that is no Unix socket: whoever reaches it can use the daemon");
  app.add_option("--backend", flags.backend, "auto picks the CPU only where there is no GPU")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  app.add_option("--device", flags.device, "Which GPU")->check(CLI::NonNegativeNumber);
  app.add_option("--threads", flags.threads, "Of the CPU back end; 0 for every processor")
      ->check(CLI::Range(0, 4096));
  app.add_option("--cxx", flags.compiler, "The CPU back end's C++ compiler")
      ->envname("REPRISE_CXX");
  app.add_option("--cache-dir", flags.cache_dir, "Where compiled code is kept; empty for nowhere")
      ->envname("REPRISE_CACHE_DIR");
  app.add_option("--log-level", flags.log_level,
                 "The default is info, or warn for a private daemon")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}));
  app.add_flag("--private", flags.is_private,
               "Print \"ready\" once listening, and exit when standard input ends");
  const CLI::Option* allow_kernels =
      app.add_flag("--allow-kernels", flags.allow_kernels,
                   "Run clients' own CUDA kernels, which trusts every client as this user. The "
                   "default is on only for a private daemon");
  app.add_option("--max-workers", flags.max_workers,
                 "How many sessions for kernels may be open; each is a process with a GPU context")
      ->check(CLI::Range(1, 4096));
  app.add_option("--worker", flags.worker_backend)->group("");

  const auto set_slice = [&](const std::string& text) {
    absl::Duration slice;
    if (!absl::ParseDuration(text, &slice) || slice < absl::ZeroDuration() ||
        slice > absl::Hours(1)) {
      throw CLI::ValidationError("--slice", "needs a duration of up to 1h, such as 5ms");
    }
    flags.session.slice = absl::ToChronoNanoseconds(slice);
  };
  app.add_option_function<std::string>("--slice", set_slice,
                                       "How long a launch runs before it pauses at a loop check")
      ->default_str("5ms");
  app.add_flag("--fuse", flags.session.fuse,
               "With --fuse=false, each array operation is a kernel of its own");
  app.add_flag("--wide-indices", flags.session.wide_indices,
               "Store all sparse indices in 64 bits, as the largest matrices need");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (flags.log_level.empty()) flags.log_level = flags.is_private ? "warn" : "info";
  if (allow_kernels->count() == 0) flags.allow_kernels = flags.is_private;
  if (!flags.worker_backend.empty()) flags.backend = flags.worker_backend;
  return flags;
}

}  // namespace reprise
