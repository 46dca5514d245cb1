#include "client/doctor/doctor.h"

#include <sched.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/connection/private_daemon.h"
#include "client/doctor/checks.h"
#include "client/doctor/report.h"
#include "client/doctor/tasks.h"

namespace reprise::doctor {
namespace {

// Those that change what a daemon does, and hold no secret.
constexpr const char* kVariables[] = {
    "CUDA_VISIBLE_DEVICES",    "CUDA_MODULE_LOADING",  "CUDA_DEVICE_MAX_CONNECTIONS",
    "CUDA_MPS_PIPE_DIRECTORY", "LD_LIBRARY_PATH",      "REPRISE_CXX",
    "REPRISE_CACHE_DIR",       "REPRISE_SHARED_MEMORY"};

int Processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// The lines that are JSON objects. A process that was killed may have left half of one.
std::vector<Json> Objects(const std::string& text) {
  std::vector<Json> objects;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (Json json = Json::parse(line, nullptr, false); json.is_object())
      objects.push_back(std::move(json));
  }
  return objects;
}

// Of the last such line that has a string under `key`; else empty.
std::string LastValue(const std::string& text, const char* key) {
  std::string value;
  for (const Json& object : Objects(text)) {
    if (object.contains(key) && object[key].is_string()) value = object[key];
  }
  return value;
}

// `said` is what the task gave as its outcome, if it got so far.
Finding Judge(std::string name, const TaskEnd& end, std::string said) {
  Finding finding = {std::move(name), end.succeeded() ? Verdict::kPassed : Verdict::kFailed,
                     std::move(said), end.seconds, end.log};
  if (end.timed_out) {
    finding.verdict = Verdict::kTimedOut;
    finding.detail = "ended at its limit; on a busy machine, try a longer --timeout";
  } else if (WIFSIGNALED(end.status)) {
    finding.detail = absl::StrCat("ended by signal ", WTERMSIG(end.status));
  } else if (!end.succeeded() && finding.detail.empty()) {
    finding.detail = absl::StrCat("exited with status ", WEXITSTATUS(end.status));
  }
  return finding;
}

class Examination {
 public:
  Examination(const Request& request, std::function<void(std::string_view)> print,
              std::function<bool()> interrupted)
      : request_(request),
        print_(std::move(print)),
        runner_(request.time_limit, std::move(interrupted)) {}

  bool Run() {
    Save("");  // A bad path is better known before the checks.
    for (const char* name : kVariables) {
      if (const char* value = std::getenv(name)) report_.environment[name] = value;
    }
    // Code from an earlier day would hide a compiler that no longer works.
    setenv("REPRISE_CACHE_DIR", (runner_.folder() / "cache").c_str(), /*replace=*/0);

    Finding start = DescribeMachine();
    Show(report_.Opening());
    Add(std::move(start));
    RunChecks();
    print_(request_.json ? Dump(report_.ToJson()) : report_.Closing());
    Save(Dump(report_.ToJson()) + "\n");
    return report_.passed();
  }

 private:
  void Save(std::string_view text) const {
    if (request_.json_file.empty()) return;
    std::ofstream file(request_.json_file);
    if (!(file << text << std::flush))
      throw std::system_error(errno, std::generic_category(), "cannot write " + request_.json_file);
  }

  void Show(std::string_view text) const {
    if (!request_.json) print_(text);
  }

  void Add(Finding finding) {
    Show(FindingText(finding));
    report_.findings.push_back(std::move(finding));
  }

  std::string Fact(const char* key) const { return report_.machine.value(key, ""); }

  std::vector<std::string> DaemonFlags(const std::string& backend) const {
    return {"--backend=" + backend, absl::StrCat("--device=", request_.device.value_or(0))};
  }

  // Runs `reprised --describe`.
  Task Describe(const std::string& backend, TaskEnd& end) const {
    const auto body = [this, backend] {
      std::vector<std::string> command = DaemonFlags(backend);
      try {
        command.insert(command.begin(), {client::FindDaemon(), "--describe", "--log-format=json"});
        std::vector<char*> argv(command.size() + 1);
        for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
        execvp(argv[0], argv.data());
        throw std::system_error(errno, std::generic_category(), "cannot run " + command[0]);
      } catch (const std::exception& error) {
        std::cerr << Dump({{"message", error.what()}}) << '\n';
      }
      return EXIT_FAILURE;
    };
    return {body, [&end](const TaskEnd& ended) { end = ended; }};
  }

  // Fills in the facts, and tells whether the back end starts.
  Finding DescribeMachine() {
    TaskEnd chosen, cpu;
    std::vector<Task> tasks = {
        Describe(request_.backend.empty() ? "auto" : request_.backend, chosen)};
    if (request_.backend != "cpu") tasks.push_back(Describe("cpu", cpu));
    runner_.Run(tasks, 2);

    utsname system = {};
    uname(&system);
    Json& machine = report_.machine;
    machine = {{"version", reprise_version()},
               {"system", absl::StrCat(system.sysname, " ", system.release)},
               {"processors", absl::StrCat(Processors())}};
    Finding start = Judge("start", chosen, LastValue(chosen.log, "message"));
    if (start.bad()) return start;
    if (LastValue(chosen.output, "backend").empty()) {
      start.verdict = Verdict::kFailed;
      start.detail = "reprised --describe named no back end";
      return start;
    }

    for (const char* key : {"backend", "device", "driver", "nvrtc", "compute_capability",
                            "compute_mode", "mps", "mig", "kernels", "compiler"}) {
      if (const std::string fact = LastValue(chosen.output, key); !fact.empty())
        machine[key] = fact;
    }
    if (Fact("backend") == "cuda") {
      const Finding compiler = Judge("", cpu, LastValue(cpu.log, "message"));
      machine["compiler"] = compiler.bad() ? "none, which a GPU does not need: " + compiler.detail
                                           : LastValue(cpu.output, "compiler");
    } else if (request_.backend != "cpu") {
      machine["gpu"] = "none: " + LastValue(chosen.log, "cause");
    }
    start.detail = "the " + Fact("backend") + " back end";
    return start;
  }

  // Why the check cannot apply here; else empty.
  std::string Obstacle(const Check& check) const {
    if (Fact("backend") == "cpu" && (check.mode == LoopMode::kWhile || check.needs_kernels))
      return "needs a GPU";
    return check.needs_kernels ? Fact("kernels") : "";
  }

  // In the check's own process. It prints its timings and its outcome as JSON, a line each.
  int Perform(const Check& check) const {
    const auto say = [](const Json& json) { std::cout << Dump(json) << '\n' << std::flush; };
    try {
      std::vector<std::string> flags = DaemonFlags(Fact("backend"));
      flags.insert(flags.end(), check.daemon_flags.begin(), check.daemon_flags.end());
      const client::PrivateDaemon daemon(client::FindDaemon(), flags);
      const auto record = [&](const Timing& timing) { say(TimingToJson(timing)); };
      say({{"outcome", check.run({daemon.address(), check.mode, record})}});
      return EXIT_SUCCESS;
    } catch (const std::exception& error) {
      say({{"outcome", error.what()}});
      return EXIT_FAILURE;
    }
  }

  Task TaskFor(const Check& check) {
    const auto skip = [&](Verdict verdict, const std::string& why) {
      const Finding finding = {check.name(), verdict, why};
      return Task{.on_end = [this, finding](const TaskEnd&) { Add(finding); }};
    };
    if (!report_.passed()) return skip(Verdict::kNotRun, "the back end does not start");
    if (const std::string obstacle = Obstacle(check); !obstacle.empty())
      return skip(Verdict::kNotApplicable, obstacle);
    const auto on_end = [this, check](const TaskEnd& end) {
      for (const Json& line : Objects(end.output)) {
        if (line.contains("unknowns")) report_.timings.push_back(TimingFromJson(line));
      }
      Add(Judge(check.name(), end, LastValue(end.output, "outcome")));
    };
    return {[this, check] { return Perform(check); }, on_end, check.timed};
  }

  void RunChecks() {
    std::vector<Task> tasks;
    for (const Check& check : AllChecks()) {
      const auto names_it = [&](const std::string& name) {
        return name == check.family || name == check.name();
      };
      if (request_.checks.empty() || absl::c_any_of(request_.checks, names_it))
        tasks.push_back(TaskFor(check));
    }
    // Each daemon has a context on the GPU, and those take memory.
    const bool one_context = Fact("compute_mode") == "exclusive process" && Fact("mps") != "on";
    runner_.Run(tasks, one_context ? 1 : std::clamp(Processors(), 2, 4));
  }

  const Request& request_;
  const std::function<void(std::string_view)> print_;
  const TaskRunner runner_;
  Report report_;
};

}  // namespace

std::vector<std::string> CheckNames() {
  std::vector<std::string> names;
  for (const Check& check : AllChecks()) {
    for (const std::string& name : {check.family, check.name()}) {
      if (!absl::c_linear_search(names, name)) names.push_back(name);
    }
  }
  return names;
}

bool Examine(const Request& request, const std::function<void(std::string_view)>& print,
             const std::function<bool()>& interrupted) {
  return Examination(request, print, interrupted).Run();
}

}  // namespace reprise::doctor
