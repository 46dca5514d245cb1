// `reprise doctor`: whether this machine can run Reprise, and how well.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::doctor {

struct Request {
  // Both are for the private daemons. Empty is "auto".
  std::string backend;
  std::optional<int> device;
  // Out of CheckNames(); empty for all.
  std::vector<std::string> checks;
  // Of the whole examination.
  std::chrono::duration<double> time_limit = std::chrono::seconds(55);
  bool json = false;
  // Where the JSON is written too; may be empty.
  std::string json_file;
};

// Each check, such as "solve/while", and each family of them, such as "solve".
std::vector<std::string> CheckNames();

// Gives `print` the report, in whole lines as they are ready, and tells whether all is well.
//
// It forks, so the program must have one thread and must not have opened a session. `interrupted`
// is polled; once it is true, the checks are ended and std::runtime_error is thrown.
bool Examine(const Request& request, const std::function<void(std::string_view)>& print,
             const std::function<bool()>& interrupted);

}  // namespace reprise::doctor
