#include "client/cli/doctor_command.h"

#include <csignal>
#include <string>

#include "absl/strings/str_join.h"
#include "client/cli/interrupt.h"
#include "client/cli/report.h"

namespace reprise::cli {

const CLI::App& AddDoctor(CLI::App& app, doctor::Request& request) {
  CLI::App& command =
      *app.add_subcommand("doctor", "Tell whether this machine can run Reprise, and how well");
  command.footer("Exit status: 0 all passed, 1 not all, 2 usage.");
  command.option_defaults()->take_last();
  command.add_flag("--json", request.json, "Print one JSON object, for a bug report");
  command.add_option("--json-file", request.json_file, "Also write that object to a file")
      ->type_name("FILE");
  command.add_option("--backend", request.backend, "The back end to examine")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  command.add_option("--device", request.device, "The GPU to examine")
      ->check(CLI::Range(0, 1023).description(""));
  command
      .add_option("--checks", request.checks,
                  "Run only these, out of: " + absl::StrJoin(doctor::CheckNames(), ", "))
      ->type_name("NAME,...")
      ->delimiter(',')
      ->take_all()
      ->check(CLI::IsMember(doctor::CheckNames()).description(""));
  const auto set_limit = [&request](const std::string& text) {
    request.time_limit = ParseTime(text, "--timeout");
    if (request.time_limit.count() == 0) throw UsageError("--timeout must be above 0");
  };
  command
      .add_option_function<std::string>("--timeout", set_limit,
                                        "Of all checks together; the default is 55s")
      ->type_name("TIME");
  return command;
}

Exit DoctorCommand(const doctor::Request& request) {
  CatchInterrupts();
  std::signal(SIGPIPE, SIG_IGN);  // Under `| head`, it must still clear up.
  return doctor::Examine(request, PrintLine, Interrupted) ? Exit::kOk : Exit::kError;
}

}  // namespace reprise::cli
