// Ctrl-C, as a request that a command answers where it can stop cleanly.
#pragma once

namespace reprise::cli {

// From now on the first SIGINT or SIGTERM is only recorded, and the next ends the process.
void CatchInterrupts();

bool Interrupted();

// Throws std::runtime_error, so that what the command has made on the daemon is given up.
void ThrowIfInterrupted();

}  // namespace reprise::cli
