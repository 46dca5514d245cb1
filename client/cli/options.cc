#include "client/cli/options.h"

#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "client/formats/number.h"

namespace reprise::cli {
namespace {

constexpr std::string_view kPlaceholder = "{value}";

void CheckNumbers(const std::vector<Assignment>& assignments, std::string_view flag) {
  for (const auto& [name, value] : assignments) {
    if (formats::Parse<double>(value)) continue;
    throw UsageError(absl::StrCat(flag, " ", name, ": \"", value, "\" is not a number",
                                  flag == "--set" ? "; for a file, use --in" : ""));
  }
}

void CheckNames(const Options& options) {
  std::set<std::string> names;
  const auto add = [&](const Assignment& each) {
    if (!names.insert(each.name).second) throw UsageError("\"" + each.name + "\" is given twice");
  };
  for (const Assignment& input : options.inputs) add(input);
  for (const Assignment& setting : options.settings) add(setting);
  if (!options.sweep.empty()) add(options.sweep.front());
}

void CheckPaths(const Options& options) {
  std::set<std::filesystem::path> files;
  const auto add = [&](const std::string& path) {
    return files.insert(std::filesystem::absolute(path).lexically_normal()).second;
  };
  for (const std::string& path : options.targets.Paths()) {
    const bool varies = absl::StrContains(path, kPlaceholder);
    if (varies && options.sweep.empty()) throw UsageError(path + ": {value} needs --sweep");
    if (!varies && options.sweep.size() > 1) {
      throw UsageError(path +
                       ": every point of the sweep would overwrite it; put {value} in its name");
    }
    if (options.sweep.empty() && !add(path)) throw UsageError(path + " would be written twice");
  }
  for (const Assignment& point : options.sweep) {
    for (const std::string& path : options.targets.At(point.value).Paths()) {
      if (!add(path)) throw UsageError(path + " would be written twice");
    }
  }
}

// Unlike an array that is written, these could not take an input's place.
void CheckInputsStay(const Options& options, const Targets& targets) {
  std::vector<std::string> inputs = {options.graph};
  for (const Assignment& input : options.inputs)
    inputs.insert(inputs.end(), {input.value, input.value.substr(0, input.value.find('#'))});
  for (const std::string& path : {targets.checkpoint, targets.history, targets.plot}) {
    for (std::error_code missing; const std::string& input : inputs) {
      if (std::filesystem::equivalent(path, input, missing))
        throw UsageError(path + " is an input, and would be overwritten");
    }
  }
}

}  // namespace

Targets Targets::At(std::string_view value) const {
  Targets targets = *this;
  const auto fill = [&](std::string& path) { absl::StrReplaceAll({{kPlaceholder, value}}, &path); };
  for (Assignment& buffer : targets.buffers) fill(buffer.value);
  for (Assignment& snapshot : targets.snapshots) fill(snapshot.value);
  for (std::string* path : {&targets.history, &targets.plot, &targets.checkpoint, &targets.resume})
    fill(*path);
  return targets;
}

std::vector<std::string> Targets::Paths() const {
  std::vector<std::string> paths = {history, plot, checkpoint};
  for (const Assignment& snapshot : snapshots) paths.push_back(snapshot.value);
  for (const Assignment& buffer : buffers) paths.push_back(buffer.value);
  std::erase(paths, "");
  return paths;
}

Assignment ParseAssignment(std::string_view text, std::string_view form) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  if (parts.first.empty() || parts.second.empty()) {
    throw UsageError(absl::StrCat("expected ", form, ", not \"", text, "\""));
  }
  const bool truth =
      form.starts_with("--set") && (parts.second == "True" || parts.second == "False");
  return {parts.first, !truth ? parts.second : parts.second == "True" ? "1" : "0"};
}

std::vector<Assignment> ParseSweep(std::string_view text) {
  const auto [name, values] = ParseAssignment(text, "--sweep NAME=V1,V2,...");
  std::vector<Assignment> points;
  for (std::string_view value : absl::StrSplit(values, ',')) {
    points.push_back({name, std::string(absl::StripAsciiWhitespace(value))});
  }
  return points;
}

std::chrono::duration<double> ParseTime(std::string_view text, std::string_view flag) {
  absl::Duration time;
  const bool parsed =
      absl::ParseDuration(text, &time) || absl::ParseDuration(absl::StrCat(text, "s"), &time);
  if (!parsed || time < absl::ZeroDuration() || time == absl::InfiniteDuration()) {
    throw UsageError(absl::StrCat(flag, ": \"", text, "\" is not a time such as 30s, 500ms or 2m"));
  }
  return std::chrono::duration<double>(absl::ToDoubleSeconds(time));
}

void CheckOptions(const Options& options) {
  CheckNumbers(options.settings, "--set");
  CheckNumbers(options.sweep, "--sweep");
  CheckNames(options);
  CheckPaths(options);
  CheckInputsStay(options, options.targets);
  for (const Assignment& point : options.sweep)
    CheckInputsStay(options, options.targets.At(point.value));
  const std::string& resume = options.targets.resume;
  if (options.sweep.size() > 1 && !resume.empty() && !absl::StrContains(resume, kPlaceholder))
    throw UsageError(resume +
                     ": each point of the sweep has its own checkpoint; put {value} in its name");
  if (options.targets.snapshots.empty() != (options.snapshot_every == 0))
    throw UsageError("--snapshot and --snapshot-every need each other");
  if (options.device && !options.server.empty()) {
    throw UsageError("--device is for a private daemon, but the server " + options.server +
                     " is named");
  }
}

}  // namespace reprise::cli
