#include "client/doctor/report.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace reprise::doctor {
namespace {

constexpr size_t kLogBytes = 4000;
constexpr size_t kLogLinesShown = 5;

const char* VerdictName(Verdict verdict) {
  constexpr std::array kNames = {"passed", "failed", "timed out", "not applicable", "not run"};
  return kNames.at(static_cast<size_t>(verdict));
}

// A compiler's or a driver's message must not break the table, or steer the terminal.
std::string OneLine(std::string_view text) {
  constexpr size_t kMost = 400;
  std::string line(text.substr(0, kMost));
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return text.size() > kMost ? line + "..." : line;
}

std::string TimingsText(std::vector<Timing> timings) {
  if (timings.empty()) return "";
  std::ranges::stable_sort(timings, {}, &Timing::unknowns);
  std::string text = "\nMicroseconds per CG iteration:\nunknowns  mode       measured     model\n";
  for (const Timing& each : timings) {
    const auto& model = each.model_microseconds;
    absl::StrAppendFormat(&text, "%8d  %-8s  %9.1f %9s%s\n", each.unknowns, each.mode,
                          each.microseconds, model ? absl::StrFormat("%.1f", *model) : "-",
                          each.chosen ? "  auto picks this" : "");
  }
  if (std::ranges::any_of(timings, [](const Timing& each) { return !each.model_microseconds; }))
    text += "The cost model has no figure for host mode or for the CPU.\n";
  return text;
}

}  // namespace

bool Report::passed() const { return std::ranges::none_of(findings, &Finding::bad); }

std::string Report::Opening() const {
  std::string text;
  for (const auto& [key, value] : machine.items()) {
    const std::string line = OneLine(value.get<std::string>());
    if (line.empty()) continue;
    absl::StrAppendFormat(&text, "%-18s  %s\n", absl::StrReplaceAll(key, {{"_", " "}}), line);
  }
  return text + "\n";
}

std::string FindingText(const Finding& finding) {
  std::string verdict = VerdictName(finding.verdict);
  if (finding.bad()) absl::AsciiStrToUpper(&verdict);
  return absl::StrFormat("%-18s  %-14s %7s  %s\n", finding.name, verdict,
                         finding.seconds > 0 ? absl::StrFormat("%.1f s", finding.seconds) : "",
                         OneLine(finding.detail));
}

std::string Report::Closing() const {
  std::string text = TimingsText(timings);
  std::vector<std::string> bad;
  for (const Finding& each : findings) {
    if (!each.bad() || each.verdict == Verdict::kNotRun) continue;
    bad.push_back(each.name);
    const std::vector<std::string> lines = absl::StrSplit(each.log, '\n', absl::SkipWhitespace());
    if (!lines.empty()) absl::StrAppend(&text, "\nThe log of ", each.name, " ends:\n");
    for (size_t i = lines.size() - std::min(lines.size(), kLogLinesShown); i < lines.size(); ++i)
      absl::StrAppend(&text, "  ", OneLine(lines[i]), "\n");
  }
  if (passed()) return absl::StrCat(text, "\nAll passed, on ", machine.value("backend", ""), ".\n");
  return absl::StrCat(text, "\nFAILED: ", absl::StrJoin(bad, ", "),
                      ". For a bug report, run it again with --json.\n");
}

Json Report::ToJson() const {
  Json json = {{"passed", passed()},
               {"machine", machine},
               {"environment", environment},
               {"checks", Json::array()},
               {"timings", Json::array()}};
  for (const Finding& each : findings) {
    json["checks"].push_back(
        {{"name", each.name},
         {"result", VerdictName(each.verdict)},
         {"seconds", each.seconds},
         {"detail", each.detail},
         {"log", each.log.substr(each.log.size() - std::min(each.log.size(), kLogBytes))}});
  }
  for (const Timing& each : timings) json["timings"].push_back(TimingToJson(each));
  return json;
}

Json TimingToJson(const Timing& timing) {
  const auto& model = timing.model_microseconds;
  return {{"unknowns", timing.unknowns},
          {"mode", timing.mode},
          {"microseconds", timing.microseconds},
          {"model_microseconds", model ? Json(*model) : Json()},
          {"chosen", timing.chosen}};
}

Timing TimingFromJson(const Json& json) {
  const Json& model = json.at("model_microseconds");
  return {json.at("unknowns"), json.at("mode"), json.at("microseconds"),
          model.is_null() ? std::nullopt : std::optional(model.get<double>()), json.at("chosen")};
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace reprise::doctor
