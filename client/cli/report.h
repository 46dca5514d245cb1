// All that the commands print: for people, or with --json as one object a line.
#pragma once

#include <reprise/reprise.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/options.h"

namespace reprise::cli {

// An error or a warning, on standard error.
void PrintProblem(std::string_view message);

// These flush standard output, and throw if it cannot be written.

// Ends the text with a newline, unless it has one.
void PrintLine(std::string_view text);

// `point` is the point of a sweep, or null.
void PrintResult(const Options& options, const Result& result, const Assignment* point);

void PrintSignature(const Options& options, const Signature& signature);
void PrintSubmitted(const Options& options, const std::string& backend);
void PrintUpdated(const Options& options, const Updated& updated);
void PrintWritten(const Options& options, const Snapshot& snapshot);
void PrintCancelled(const Options& options, bool was_running);
void PrintDestroyed(const Options& options);
void PrintSessions(const Options& options, const std::vector<NamedSession>& sessions);
void PrintStatus(const Options& options, const DaemonStatus& status);

}  // namespace reprise::cli
