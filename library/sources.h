// The Python files of this folder, built into the daemon.
#pragma once

namespace reprise {

// For each: a form feed, its stem, a line end, and its text.
extern const char kLibrarySources[];

}  // namespace reprise
