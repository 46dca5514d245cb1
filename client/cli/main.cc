// The `reprise` program: its flags, and what each failure exits with.
#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cli/commands.h"
#include "client/cli/doctor_command.h"
#include "client/cli/options.h"
#include "client/cli/report.h"

namespace reprise::cli {
namespace {

using Command = Exit (*)(const Options&);

// Declares the flags of one command. They fill in `options`.
class Flags {
 public:
  Flags(CLI::App& command, Options& options) : command_(command), options_(options) {
    command_.option_defaults()->take_last();
    command_
        .add_option("--server", options_.server,
                    "The daemon, as unix:PATH or HOST:PORT; several have commas between")
        ->type_name("ADDRESS")
        ->envname("REPRISE_SERVER");
    Tls("--tls-cert", "FILE", "REPRISE_TLS_CERT", options_.tls.cert, "This client's certificate");
    Tls("--tls-key", "FILE", "REPRISE_TLS_KEY", options_.tls.key, "Its private key");
    Tls("--tls-ca", "FILE", "REPRISE_TLS_CA", options_.tls.ca, "Who may vouch for the daemon");
    Tls("--tls-server-name", "NAME", "REPRISE_TLS_SERVER_NAME", options_.tls.server_name,
        "The name in the daemon's certificate, if the address has another");
    command_.add_flag("--json", options_.json, "Print JSON, one object a line");
  }

  Flags& Name() {
    const auto not_empty = [](const std::string& name) {
      return name.empty() ? "it is empty" : "";
    };
    command_.add_option("NAME", options_.session, "The session's name")
        ->required()
        ->check(not_empty);
    return *this;
  }

  Flags& Graph(bool required = true) {
    command_
        .add_option("GRAPH", options_.graph,
                    "A program, FILE.py[:FUNCTION], or a description: .txtpb, .json or .binpb")
        ->required(required);
    return *this;
  }

  Flags& PrivateDaemon() {
    command_.add_option("--backend", options_.backend, "The private daemon's back end")
        ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
    command_.add_option("--device", options_.device, "The private daemon's GPU")
        ->check(CLI::Range(0, 1023).description(""));
    return *this;
  }

  Flags& Arguments() {
    Assignments(
        "--in", "NAME=FILE", options_.inputs,
        "Read a buffer from .npy, .npz, .mtx, text or an archive; FILE#WHAT chooses a part");
    command_
        .add_option(
            "--max-input", options_.max_input,
            "The most memory for each such array, such as 8GiB; by default half of this machine's")
        ->type_name("BYTES")
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""));
    Assignments("--set", "NAME=VALUE", options_.settings,
                "Set a parameter or an extent, or fill a buffer");
    static const std::map<std::string, LoopMode> kModes = {{"auto", LoopMode::kAuto},
                                                           {"while", LoopMode::kWhile},
                                                           {"resident", LoopMode::kResident},
                                                           {"host", LoopMode::kHost}};
    Text("--loop-mode", "MODE", "How loops are lowered",
         [&options = options_](const std::string& mode) { options.loop_mode = kModes.at(mode); })
        ->check(CLI::IsMember(kModes));
    return *this;
  }

  Flags& Outputs(bool required = false) {
    Assignments("--out", "NAME=FILE", options_.targets.buffers,
                "Write a buffer as .npy, .mtx, .csv, .tsv or .txt")
        ->required(required);
    return *this;
  }

  Flags& Replay() {
    Text("--timeout", "TIME", "Stop a replay after this long: 30s, 500ms, 2m",
         [&options = options_](const std::string& text) {
           options.timeout = ParseTime(text, "--timeout");
         });
    command_.add_option("--history", options_.targets.history, "Write the monitors' samples")
        ->type_name("FILE.csv");
    command_.add_option("--plot", options_.targets.plot, "Draw the monitors")
        ->type_name("FILE.svg");
    command_.add_flag("--progress,!--no-progress", options_.progress,
                      "Show progress on standard error (the default on a terminal)");
    return Snapshots().Checkpoints();
  }

  Flags& Snapshots() {
    Assignments(
        "--snapshot", "NAME=FILE", options_.targets.snapshots,
        "Write an array as the replay runs; its count replaces {iteration} or {iteration:06}");
    CLI::Option* every =
        command_
            .add_option("--snapshot-every", options_.snapshot_every, "After every so many passes")
            ->type_name("N")
            ->check(CLI::Range(int64_t{1}, int64_t{1} << 60).description(""));
    command_
        .add_option("--snapshot-loop", options_.snapshot_loop, "Of this loop, not the outermost")
        ->type_name("NAME")
        ->needs(every);
    return *this;
  }

  Flags& Checkpoints() {
    CLI::Option* file = command_
                            .add_option("--checkpoint", options_.targets.checkpoint,
                                        "Save a replay that is cancelled, timed out or drained")
                            ->type_name("FILE.npz");
    Text("--checkpoint-every", "TIME", "Also save it as it runs",
         [&options = options_](const std::string& text) {
           options.checkpoint_every = ParseTime(text, "--checkpoint-every");
         })
        ->needs(file);
    command_
        .add_option("--resume", options_.targets.resume,
                    "Go on from a checkpoint; if it is --checkpoint's too, it need not exist")
        ->type_name("FILE.npz");
    return *this;
  }

  Flags& Sweep() {
    Text("--sweep", "NAME=V1,V2,...", "Replay for each value, which replaces {value} in file names",
         [&options = options_](const std::string& text) { options.sweep = ParseSweep(text); })
        // A second is more likely meant as another axis than as a correction.
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    return *this;
  }

  Flags& Views() {
    command_.add_flag("--dot", options_.dot, "Print the plan for Graphviz")->excludes("--json");
    command_.add_flag("--ir", options_.ir, "Print the compiler's intermediate forms")
        ->excludes("--json", "--dot");
    return *this;
  }

 private:
  void Tls(const char* flag, const char* form, const char* variable, std::string& value,
           const char* help) {
    command_.add_option(flag, value, help)->type_name(form)->envname(variable)->group("Mutual TLS");
  }

  CLI::Option* Text(const std::string& flag, const std::string& form, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    return command_.add_option_function<std::string>(flag, take, help)->type_name(form);
  }

  CLI::Option* Assignments(const std::string& flag, const std::string& form,
                           std::vector<Assignment>& list, const std::string& help) {
    const auto take = [&list, usage = flag + " " + form](const std::string& text) {
      list.push_back(ParseAssignment(text, usage));
    };
    return Text(flag, form, help + "; may be repeated", take)->trigger_on_parse();
  }

  CLI::App& command_;
  Options& options_;
};

Exit Main(int argc, char** argv) {
  CLI::App app("Runs an iteration on a GPU, as one graph that decides when to stop.", "reprise");
  app.set_version_flag("--version", std::string("reprise ") + reprise_version());
  app.footer(
      "Exit status: 0 converged or completed, 1 error, 2 usage, 3 stopped for another reason.");
  app.require_subcommand(0, 1);

  Options options;
  Command chosen = nullptr;
  const auto add = [&](const char* name, Command command, const char* help) {
    return Flags(
        *app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; }),
        options);
  };
  add("run", RunCommand, "Instantiate a program or a description, and replay it")
      .Graph()
      .Arguments()
      .Outputs()
      .Sweep()
      .Replay()
      .PrivateDaemon();
  add("check", CheckCommand, "Tell whether a graph is valid; needs no GPU and no data")
      .Graph()
      .PrivateDaemon();
  add("explain", ExplainCommand, "Show what is fused, the loop modes and the bytes a pass")
      .Graph()
      .Arguments()
      .Views()
      .PrivateDaemon();
  add("submit", SubmitCommand, "Keep a graph instantiated in a named session")
      .Name()
      .Graph()
      .Arguments();
  add("replay", ReplayCommand, "Replay a named session").Name().Outputs().Replay();
  add("update", UpdateCommand,
      "Give a named session new arguments, or a graph of the same topology")
      .Name()
      .Graph(/*required=*/false)
      .Arguments();
  add("get", GetCommand, "Write buffers of a named session").Name().Outputs(/*required=*/true);
  add("cancel", CancelCommand, "Stop the replay that runs in a named session").Name();
  add("destroy", DestroyCommand, "End a named session").Name();
  add("list", ListCommand, "List the named sessions");
  add("status", StatusCommand, "Describe the daemon");
  doctor::Request examination;
  const CLI::App& examine = AddDoctor(app, examination);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::kOk;
  } catch (const CLI::ParseError& error) {
    throw UsageError(absl::StrCat(absl::StripPrefix(error.what(), "reprise: "), "; see --help"));
  }
  if (examine.parsed()) return DoctorCommand(examination);
  if (chosen == nullptr) {
    std::cerr << app.help();
    return Exit::kUsage;
  }
  CheckOptions(options);
  return chosen(options);
}

}  // namespace
}  // namespace reprise::cli

int main(int argc, char** argv) {
  namespace cli = reprise::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` fails like any other.
  try {
    return static_cast<int>(cli::Main(argc, argv));
  } catch (const cli::UsageError& error) {
    cli::PrintProblem(error.what());
    return static_cast<int>(cli::Exit::kUsage);
  } catch (const std::exception& error) {
    cli::PrintProblem(error.what());
    return static_cast<int>(cli::Exit::kError);
  }
}
