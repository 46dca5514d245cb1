#include "client/cli/report.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "absl/base/const_init.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "client/formats/number.h"

namespace reprise::cli {
namespace {

using Json = nlohmann::ordered_json;

void Print(const Options& options, const Json& json, std::string_view text) {
  PrintLine(options.json ? json.dump(-1, ' ', false, Json::error_handler_t::replace) : text);
}

// Spelled so that Python's float() and JavaScript's Number() both take it.
Json Number(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
}

Json MonitorsJson(const std::vector<Monitor>& monitors) {
  Json json = Json::object();
  for (const auto& [name, value] : monitors) json[name] = Number(value);
  return json;
}

std::string Bytes(int64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  const int power = std::min(4, static_cast<int>(std::log2(bytes)) / 10);
  return absl::StrFormat("%.1f %ciB", std::ldexp(bytes, -10 * power), " KMGT"[power]);
}

std::string WholeSeconds(double seconds) {
  return seconds < 1 ? "0s" : absl::FormatDuration(absl::Seconds(std::floor(seconds)));
}

std::string Brief(double seconds) {
  return seconds < 0.9995 ? absl::StrFormat("%.3g ms", 1e3 * seconds)
                          : absl::StrFormat("%.2f s", seconds);
}

Json ResultJson(const Result& result, const Assignment* point) {
  Json json = {{"reason", Name(result.reason)},
               {"iterations", result.iterations},
               {"monitors", MonitorsJson(result.monitors)},
               {"seconds", result.seconds},
               {"backend", result.backend},
               {"instantiations", result.instantiations},
               {"updates", result.updates},
               {"loops", Json::array()}};
  for (const LoopResult& loop : result.loops) {
    json["loops"].push_back({{"name", loop.name},
                             {"mode", Name(loop.mode)},
                             {"reason", Name(loop.reason)},
                             {"iterations", loop.iterations},
                             {"total_iterations", loop.total_iterations},
                             {"monitors", MonitorsJson(loop.monitors)}});
    if (!loop.message.empty()) json["loops"].back()["message"] = loop.message;
  }
  if (result.setup_seconds > 0) json["setup_seconds"] = result.setup_seconds;
  if (!result.stopped_in.empty()) json["stopped_in"] = result.stopped_in;
  if (!result.message.empty()) json["message"] = result.message;
  if (result.interrupted) json["interrupted"] = true;
  if (result.checkpointed) json["checkpointed"] = true;
  if (point != nullptr) {
    const auto whole = formats::ParsePlain<int64_t>(point->value);
    json["sweep"][point->name] =
        whole ? Json(*whole) : Number(*formats::Parse<double>(point->value));
  }
  return json;
}

std::string ResultText(const Options& options, const Result& result, const Assignment* point) {
  const bool picked = options.session.empty() && options.server.empty() &&
                      (options.backend.empty() || options.backend == "auto");
  std::string text = point != nullptr ? absl::StrCat(point->name, "=", point->value, ": ") : "";
  absl::StrAppend(
      &text, result.summary(), " (", Brief(result.seconds), " on ", result.backend,
      picked && result.backend == "cpu" ? ", as there is no GPU" : "",
      result.setup_seconds > 0 ? ", after " + Brief(result.setup_seconds) + " of set-up" : "", ")");
  if (result.loops.size() < 2) return text;
  for (const LoopResult& loop : result.loops) {
    absl::StrAppend(&text, "\n  ", loop.name, ": ", Name(loop.reason), " at iteration ",
                    loop.iterations);
    if (loop.total_iterations != loop.iterations) {
      absl::StrAppend(&text, " (", loop.total_iterations, " in all)");
    }
    for (const auto& [name, value] : loop.monitors)
      absl::StrAppendFormat(&text, ", %s %.3g", name, value);
    if (!loop.message.empty() && loop.name != result.stopped_in)
      absl::StrAppend(&text, ": ", loop.message);
  }
  return text;
}

}  // namespace

void PrintProblem(std::string_view message) {
  std::cerr << absl::StrCat("reprise: ", message, "\n");
}

void PrintLine(std::string_view text) {
  static absl::Mutex mutex(absl::kConstInit);  // A sweep has a thread for each daemon.
  const absl::MutexLock lock(mutex);
  std::cout << text << (text.ends_with('\n') ? "" : "\n") << std::flush;
  if (!std::cout) throw std::runtime_error("cannot write to standard output");
}

void PrintResult(const Options& options, const Result& result, const Assignment* point) {
  Print(options, ResultJson(result, point), ResultText(options, result, point));
}

void PrintSignature(const Options& options, const Signature& signature) {
  Json json = {{"valid", true},
               {"name", signature.name},
               {"params", Json::object()},
               {"buffers", Json::array()},
               {"warnings", signature.warnings}};
  std::string text = options.graph + " is valid";
  if (const size_t count = signature.warnings.size(); count > 0)
    absl::StrAppend(&text, count == 1 ? ", with a warning" : ", with warnings");
  for (const auto& [name, value] : signature.params) {
    const double* real = std::get_if<double>(&value);
    json["params"][name] = real != nullptr ? Number(*real) : Json(std::get<int64_t>(value));
    absl::StrAppend(&text, "\n  param   ", name, " = ");
    std::visit([&](auto number) { formats::AppendNumber(text, number); }, value);
  }
  for (const Declaration& buffer : signature.buffers) {
    const bool required = buffer.required || buffer.sparse || !buffer.written;
    json["buffers"].push_back({{"name", buffer.name},
                               {"type", Name(buffer.type)},
                               {"shape", buffer.shape},
                               {"sparse", buffer.sparse},
                               {"required", required},
                               {"written", buffer.written}});
    absl::StrAppend(&text, "\n  buffer  ", buffer.name, ": ", Name(buffer.type), "[",
                    absl::StrJoin(buffer.shape, ", "), "]", buffer.sparse ? ", sparse" : "",
                    required ? ", required" : "", buffer.written ? ", written" : "");
  }
  if (signature.program) json["open"] = signature.open;
  for (const std::string& name : signature.open) {
    if (signature.FindParam(name) == nullptr)
      absl::StrAppend(&text, "\n  input   ", name, ": any array or number");
  }
  if (std::ranges::any_of(signature.open, [&](const std::string& name) {
        return signature.FindParam(name) == nullptr;
      })) {
    text += "\nOnly its syntax is checked without those inputs; `explain` takes them.";
  }
  Print(options, json, text);
}

void PrintSubmitted(const Options& options, const std::string& backend) {
  Print(options, {{"session", options.session}, {"backend", backend}},
        absl::StrCat("submitted ", options.session, " (on ", backend, ")"));
}

void PrintUpdated(const Options& options, const Updated& updated) {
  Json json = {{"path", Name(updated.path)}};
  if (!updated.cause.empty()) json["cause"] = updated.cause;
  Print(options, json,
        absl::StrCat(Name(updated.path), updated.cause.empty() ? "" : ": ", updated.cause));
}

void PrintWritten(const Options& options, const Snapshot& snapshot) {
  const std::vector<std::string> paths = options.targets.Paths();
  Json json = {{"session", options.session}, {"written", paths}};
  std::string text = "wrote " + absl::StrJoin(paths, ", ");
  if (!snapshot.loop.empty()) {
    json["loop"] = snapshot.loop;
    json["iteration"] = snapshot.iteration;
    absl::StrAppend(&text, ", from iteration ", snapshot.iteration, " of the running replay");
  }
  Print(options, json, text);
}

void PrintCancelled(const Options& options, bool was_running) {
  Print(options, {{"session", options.session}, {"was_running", was_running}},
        (was_running ? "cancelled the replay in " : "no replay is running in ") + options.session);
}

void PrintDestroyed(const Options& options) {
  Print(options, {{"session", options.session}, {"destroyed", true}},
        "destroyed " + options.session);
}

void PrintSessions(const Options& options, const std::vector<NamedSession>& sessions) {
  int name_width = 4, graph_width = 5;
  for (const NamedSession& each : sessions) {
    name_width = std::max<int>(name_width, each.name.size());
    graph_width = std::max<int>(graph_width, each.graph.size());
  }
  const auto row = [&](std::string_view name, std::string_view graph, std::string_view replays,
                       std::string_view memory, std::string_view state) {
    return absl::StrFormat("%-*s  %-*s  %7s  %10s  %s\n", name_width, name, graph_width, graph,
                           replays, memory, state);
  };
  Json json = {{"sessions", Json::array()}};
  std::string text =
      sessions.empty() ? "no named sessions" : row("NAME", "GRAPH", "REPLAYS", "MEMORY", "STATE");
  for (const NamedSession& each : sessions) {
    json["sessions"].push_back({{"name", each.name},
                                {"graph", each.graph},
                                {"running", each.running},
                                {"replays", each.replays},
                                {"device_bytes", each.device_bytes},
                                {"idle_seconds", each.idle_seconds}});
    text += row(each.name, each.graph, absl::StrCat(each.replays), Bytes(each.device_bytes),
                each.running ? "running" : "idle for " + WholeSeconds(each.idle_seconds));
  }
  Print(options, json, text);
}

void PrintStatus(const Options& options, const DaemonStatus& status) {
  Print(options,
        {{"version", status.version},
         {"backend", status.backend},
         {"device", status.device},
         {"uptime_seconds", status.uptime_seconds},
         {"sessions", status.sessions},
         {"running_replays", status.running_replays},
         {"device_bytes", status.device_bytes},
         {"device_capacity_bytes", status.device_capacity_bytes},
         {"compilations", status.compilations},
         {"address", status.address},
         {"transport", status.transport},
         {"shared_bytes", status.shared_bytes},
         {"streamed_bytes", status.streamed_bytes},
         {"draining", status.draining}},
        absl::StrFormat(
            "address       %s%s\nversion       %s\nback end      %s (%s)\nup for        %s\n"
            "sessions      %d, %d replaying\nmemory        %s of %s\ncompilations  %d\n"
            "transport     %s (so far %s shared, %s streamed)",
            status.address, status.draining ? " (draining)" : "", status.version, status.backend,
            status.device, WholeSeconds(status.uptime_seconds), status.sessions,
            status.running_replays, Bytes(status.device_bytes), Bytes(status.device_capacity_bytes),
            status.compilations, status.transport == "stream" ? "stream" : "shared memory",
            Bytes(status.shared_bytes), Bytes(status.streamed_bytes)));
}

}  // namespace reprise::cli
