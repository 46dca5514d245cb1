// Live progress on standard error.
#pragma once

#include <chrono>
#include <optional>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

namespace reprise::cli {

// On a terminal, one line that is redrawn ten times a second and erased at the end. Elsewhere,
// plain lines that come ever more rarely.
class StatusLine {
 public:
  // With `wanted` unset, it shows only on a terminal.
  explicit StatusLine(std::optional<bool> wanted);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  bool enabled() const { return enabled_; }

  // Since it was made.
  double seconds() const;

  // Does nothing if the last text is too recent.
  void Show(const std::string& text);

 private:
  const bool terminal_;
  const bool enabled_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_seconds_ = 0;
  bool drawn_ = false;
};

// "reading NAME [#####     ] 50%", once reading has taken long enough to notice.
void ShowReading(StatusLine& line, const std::string& name, double fraction);

// The newest sample of the innermost running loop, and of each loop around it.
class ReplayProgress {
 public:
  explicit ReplayProgress(std::optional<bool> wanted) : line_(wanted) {}

  bool enabled() const { return line_.enabled(); }

  void Add(const Sample& sample);

  // To be called often, since time passes without samples too.
  void Draw(bool cancelling);

 private:
  StatusLine line_;
  std::vector<Sample> newest_;  // by depth
  bool sampled_ = false;
};

}  // namespace reprise::cli
