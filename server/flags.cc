#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "proto/address.h"
#include "proto/protocol.h"
#include "server/base/sha256.h"

namespace reprise {
namespace {

std::string DefaultFolder(const char* variable, const char* in_home) {
  if (const char* base = std::getenv(variable); base != nullptr && *base != '\0')
    return std::string(base) + "/reprise";
  const char* home = std::getenv("HOME");
  return home != nullptr ? absl::StrCat(home, in_home, "/reprise") : "";
}

// Machines may share a home, and have the same address in it.
std::string StateFolderOf(const Flags& flags, bool by_default) {
  std::string address = flags.server.addresses[0];
  if (const auto socket = SocketPath(address))
    address = std::filesystem::absolute(*socket).lexically_normal();
  std::array<char, 256> host = {};
  if (by_default) gethostname(host.data(), host.size() - 1);
  return absl::StrCat(flags.state_dir, "/",
                      Sha256(absl::StrCat(host.data(), " ", address)).substr(0, 16));
}

// `Time` is a duration, or an optional one.
template <typename Time>
void AddTime(CLI::App& app, const std::string& flag, Time& value, absl::Duration most,
             const std::string& help) {
  const auto set = [flag, most, &value](const std::string& text) {
    absl::Duration time;
    if (!absl::ParseDuration(text, &time) || time < absl::ZeroDuration() || time > most) {
      throw CLI::ValidationError(
          flag, "needs a duration of up to " + absl::FormatDuration(most) + ", such as 5ms or 20s");
    }
    value = absl::ToChronoNanoseconds(time);
  };
  const std::optional<std::chrono::nanoseconds> usual = value;
  app.add_option_function<std::string>(flag, set, help)
      ->type_name("TIME")
      ->default_str(usual ? absl::FormatDuration(absl::FromChrono(*usual)) : "");
}

void AddBytes(CLI::App& app, const std::string& flag, int64_t& value, const std::string& help) {
  app.add_option(flag, value, help)
      ->type_name("BYTES")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(CLI::Range(int64_t{0}, int64_t{1} << 60).description(""));
}

void AddCount(CLI::App& app, const std::string& flag, int& value, const std::string& help) {
  app.add_option(flag, value, help)->type_name("N")->check(CLI::Range(1, 1 << 30).description(""));
}

void AddAccess(CLI::App& app, Flags& flags) {
  ServerOptions& server = flags.server;
  app.option_defaults()->group("Access");
  app.add_option("--listen", server.addresses, "unix:PATH or HOST:PORT; may be repeated")
      ->allow_extra_args(false)
      ->take_all()
      ->default_str(DefaultAddress());
  const auto set_mode = [&server](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, server.socket.mode, 8);
    if (error != std::errc() || stop != end || server.socket.mode > 0777)
      throw CLI::ValidationError("--socket-mode", "needs an octal mode, such as 0660");
  };
  app.add_option_function<std::string>("--socket-mode", set_mode,
                                       "Of Unix sockets: 0660 admits their group, 0666 every user")
      ->default_str("0600");
  app.add_option("--socket-group", server.socket.group, "The group of Unix sockets");
  CLI::Option* cert = app.add_option("--tls-cert", server.tls_cert, "The daemon's certificate");
  CLI::Option* key = app.add_option("--tls-key", server.tls_key, "Its private key");
  CLI::Option* ca =
      app.add_option("--tls-client-ca", server.tls_client_ca, "Who may vouch for clients");
  cert->type_name("FILE")->needs(key, ca);
  key->type_name("FILE")->needs(cert);
  ca->type_name("FILE")->needs(cert);
  app.add_flag("--insecure", server.insecure,
               "Allow TCP without TLS: whoever reaches it can use the daemon")
      ->excludes(cert);
  app.add_flag("--allow-kernels", flags.allow_kernels,
               "Run clients' own CUDA kernels, which trusts every client as this user. The "
               "default is on only for a private daemon");
  app.add_flag("--shared-memory", flags.session.shared_memory,
               "With --shared-memory=false, local clients' arrays go through the socket too");
}

void AddDevice(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Device");
  app.add_option("--backend", flags.backend, "auto picks the CPU only where there is no GPU")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  app.add_option("--device", flags.device, "Which GPU")->check(CLI::NonNegativeNumber);
  app.add_option("--threads", flags.threads,
                 "Of the CPU back end; 0 for every processor that it may use")
      ->check(CLI::Range(0, 4096));
  app.add_option("--cxx", flags.compiler, "The CPU back end's C++ compiler")
      ->envname("REPRISE_CXX");
  app.add_option("--cache-dir", flags.cache_dir, "Where compiled code is kept; empty for nowhere")
      ->envname("REPRISE_CACHE_DIR");
  AddTime(app, "--slice", flags.session.time_slice, absl::Hours(1),
          "How long a launch runs before it pauses at a loop check");
  app.add_flag("--fuse", flags.session.fuse,
               "With --fuse=false, each array operation is a kernel of its own");
  app.add_flag("--repack", flags.session.repack,
               "With --repack=false, sparse matrices get no second, faster copy");
  const std::map<std::string, Tuning> tunings = {
      {"none", Tuning::kNone}, {"large", Tuning::kLarge}, {"all", Tuning::kAll}};
  app.add_option_function<std::string>(
         "--tune",
         [&flags, tunings](const std::string& which) { flags.session.tuning = tunings.at(which); },
         "Which loops are shaped for their sizes")
      ->check(CLI::IsMember(tunings))
      ->envname("REPRISE_TUNE")
      ->default_str("large");
  app.add_flag("--wide-indices", flags.session.wide_indices,
               "Store all sparse indices in 64 bits, as the largest matrices need");
}

void AddLimits(CLI::App& app, Flags& flags) {
  constexpr absl::Duration kYear = absl::Hours(24 * 365);
  SessionOptions& session = flags.session;
  app.option_defaults()->group("Limits");
  AddBytes(app, "--max-memory", flags.max_bytes,
           "Of all sessions together, such as 60GiB; 0 for the device's capacity");
  AddBytes(app, "--max-session-memory", session.max_bytes, "Of each session; 0 for --max-memory");
  AddBytes(app, "--cache-size", flags.cache.max_bytes, "Of the compiled code on disk");
  AddCount(app, "--max-compiles", flags.cache.max_compiles, "At once; more wait their turn");
  AddCount(app, "--max-sessions", session.max_sessions, "Open or named");
  AddCount(app, "--max-workers", flags.max_workers,
           "Sessions for kernels; each is a process with a GPU context");
  AddCount(app, "--max-buffers", session.max_buffers, "In each session");
  AddCount(app, "--max-graphs", session.max_graphs, "In each session");
  AddCount(app, "--max-executables", session.max_executables, "In each session");
  AddCount(app, "--max-modules", session.max_modules, "In each session's graphs");
  AddBytes(app, "--max-descriptions", session.max_description_bytes,
           "The size of each session's graphs together, in binary form; 0 for no limit");
  AddTime(app, "--max-pass", session.max_pass, kYear,
          "A longer pass of a loop is an error; 0 is no limit. Unless this is given, only the time "
          "for which others wait for the pass counts, and a private daemon has no limit");
  AddTime(app, "--lease", session.lease, kYear,
          "A named session ends once it has had no client for this long; 0 for never");
  AddTime(app, "--keepalive", flags.server.keepalive, absl::Hours(24),
          "How often to ping a silent client, and end its session if it is stopped; 0 for never. "
          "Unless this is given, only the machine of a client on TCP has to answer");
}

void AddOperation(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Operation");
  AddTime(app, "--grace", flags.grace, absl::Hours(24),
          "How long clients may go on after SIGTERM, before their replays are cancelled");
  AddTime(app, "--save-time", flags.save_time, absl::Hours(24),
          "How long checkpoints and named sessions may take to be saved after that");
  app.add_option(
      "--state-dir", flags.state_dir,
      "Where named sessions wait for the next daemon on this address; empty for nowhere, "
      "as for a private daemon");
  app.add_option("--health-listen", flags.server.health_address,
                 "Serve gRPC health alone here, in plain text")
      ->type_name("HOST:PORT");
  app.add_option("--metrics-listen", flags.metrics_address, "Serve /metrics for Prometheus here")
      ->type_name("HOST:PORT");
  app.add_option("--log-level", flags.log_level,
                 "The default is info, or warn for a private daemon")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}));
  app.add_option("--log-format", flags.log_format, "Of the lines on standard error")
      ->check(CLI::IsMember({"text", "json"}));
  app.add_flag("--private", flags.is_private,
               "Print \"ready\" once listening, and exit when standard input or the parent ends");
  app.add_flag("--describe", flags.describe,
               "Print the device, its driver and its compiler as JSON, and exit");
  app.add_option("--worker", flags.worker_backend)->group("");
}

}  // namespace

std::variant<Flags, int> ParseFlags(int argc, char** argv) {
  Flags flags;
  flags.cache_dir = DefaultFolder("XDG_CACHE_HOME", "/.cache");
  flags.state_dir = DefaultFolder("XDG_STATE_HOME", "/.local/state");
  CLI::App app("Owns a GPU, and replays described iterations on it for its clients.", "reprised");
  app.set_version_flag("--version", kVersion);
  // So what a unit or a chart appends overrides its own flags.
  app.option_defaults()->always_capture_default()->take_last();
  for (const auto add : {AddAccess, AddDevice, AddLimits, AddOperation}) add(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  std::set<std::string> given;
  std::erase_if(flags.server.addresses,
                [&](const std::string& address) { return !given.insert(address).second; });
  if (flags.server.addresses.empty()) flags.server.addresses = {DefaultAddress()};
  if (flags.session.max_bytes == 0) flags.session.max_bytes = flags.max_bytes;
  if (flags.log_level.empty()) flags.log_level = flags.is_private ? "warn" : "info";
  if (!flags.worker_backend.empty()) flags.backend = flags.worker_backend;
  flags.session.limit_every_pass = app.count("--max-pass") > 0;
  // Its clients are one job, and have the device to themselves.
  if (flags.is_private) {
    if (app.count("--allow-kernels") == 0) flags.allow_kernels = true;
    if (app.count("--max-pass") == 0) flags.session.max_pass = {};
    if (app.count("--state-dir") == 0) flags.state_dir.clear();
  }
  if (!flags.state_dir.empty())
    flags.state_folder = StateFolderOf(flags, app.count("--state-dir") == 0);
  return flags;
}

}  // namespace reprise
