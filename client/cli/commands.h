// The commands of `reprise`. Each prints its result, and throws what keeps it from having one.
#pragma once

#include "client/cli/options.h"

namespace reprise::cli {

// In a session of their own, on a private daemon if no server is named.
Exit RunCommand(const Options& options);
Exit CheckCommand(const Options& options);
Exit ExplainCommand(const Options& options);

// On a lasting daemon: the one named, else the one at the default address.
Exit SubmitCommand(const Options& options);
Exit ReplayCommand(const Options& options);
Exit UpdateCommand(const Options& options);
Exit GetCommand(const Options& options);
Exit CancelCommand(const Options& options);
Exit DestroyCommand(const Options& options);
Exit ListCommand(const Options& options);
Exit StatusCommand(const Options& options);

}  // namespace reprise::cli
