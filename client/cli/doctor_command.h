// The command `doctor`, which shares no flags with the others: it never talks to a named daemon.
#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/options.h"
#include "client/doctor/doctor.h"

namespace reprise::cli {

// Declares the command, whose flags fill in `request`.
const CLI::App& AddDoctor(CLI::App& app, doctor::Request& request);

Exit DoctorCommand(const doctor::Request& request);

}  // namespace reprise::cli
