// Ctrl-C, as a request that a command answers where it can stop cleanly.
#pragma once

namespace reprise::cli {

// From now on the first SIGINT or SIGTERM is only recorded, and the next ends the process.
void CatchInterrupts();

bool Interrupted();

// Throws std::runtime_error, so that what the command has made on the daemon is given up.
void ThrowIfInterrupted();

// Stands around a call that cannot be cancelled and may take long, as one that compiles. While one
// lives, an interrupt ends the process with status 1, and the daemon drops the work.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();
};

template <typename Call>
auto Interruptibly(const Call& call) {
  const Interruptible scope;
  return call();
}

// Puts that end off while it lives, for a thread that has results to write.
class Undisturbed {
 public:
  Undisturbed();
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed();
};

}  // namespace reprise::cli
