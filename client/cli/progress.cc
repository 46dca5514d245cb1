#include "client/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"

namespace reprise::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";

// Work that ends sooner shows nothing but its samples.
constexpr double kNoticeableSeconds = 0.3;

bool CanRedraw() {
  const char* term = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (term == nullptr || std::string_view(term) != "dumb");
}

size_t TerminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

StatusLine::StatusLine(std::optional<bool> wanted)
    : terminal_(CanRedraw()), enabled_(wanted.value_or(terminal_)) {}

StatusLine::~StatusLine() {
  if (drawn_) std::cerr << kEraseLine;
}

double StatusLine::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void StatusLine::Show(const std::string& text) {
  const double now = seconds();
  if (!enabled_ || now < next_seconds_) return;
  if (terminal_) {
    // A line that wrapped could not be erased.
    std::cerr << std::string(kEraseLine) + text.substr(0, TerminalColumns() - 1);
    drawn_ = true;
    next_seconds_ = now + 0.1;
  } else {
    std::cerr << text + "\n";
    next_seconds_ = now + std::clamp(now / 5, 0.2, 60.0);
  }
}

void ShowReading(StatusLine& line, const std::string& name, double fraction) {
  constexpr size_t kWidth = 30;
  if (line.seconds() < kNoticeableSeconds) return;
  std::string bar(static_cast<size_t>(fraction * kWidth), '#');
  bar.resize(kWidth, ' ');
  line.Show(absl::StrFormat("reading %s [%s] %3.0f%%", name, bar, 100 * fraction));
}

void ReplayProgress::Add(const Sample& sample) {
  newest_.resize(sample.outer_iterations.size() + 1);
  newest_.back() = sample;
  if (!std::exchange(sampled_, true)) Draw(/*cancelling=*/false);
}

void ReplayProgress::Draw(bool cancelling) {
  if (!sampled_ && !cancelling && line_.seconds() < kNoticeableSeconds) return;
  std::string text = absl::StrFormat("%5.1f s", line_.seconds());
  if (cancelling) text += "  cancelling; press Ctrl-C again to quit";
  for (const Sample& sample : newest_) {
    if (sample.monitors.empty()) continue;
    absl::StrAppendFormat(&text, "  %s: iteration %d", sample.loop, sample.iteration);
    for (const auto& [name, value] : sample.monitors) {
      absl::StrAppendFormat(&text, ", %s %.3e", name, value);
    }
  }
  line_.Show(text);
}

}  // namespace reprise::cli
