// What the doctor found, for people and as JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "client/doctor/checks.h"

namespace reprise::doctor {

using Json = nlohmann::ordered_json;

enum class Verdict { kPassed, kFailed, kTimedOut, kNotApplicable, kNotRun };

struct Finding {
  bool bad() const { return verdict != Verdict::kPassed && verdict != Verdict::kNotApplicable; }

  std::string name;
  Verdict verdict = Verdict::kNotRun;
  std::string detail;
  double seconds = 0;
  std::string log = {};  // What its processes wrote to standard error.
};

struct Report {
  bool passed() const;

  // The text is these two with a FindingText for each finding in between.
  std::string Opening() const;
  std::string Closing() const;

  Json ToJson() const;

  // Strings, by name.
  Json machine = Json::object();
  Json environment = Json::object();
  std::vector<Finding> findings;
  std::vector<Timing> timings;
};

std::string FindingText(const Finding& finding);

Json TimingToJson(const Timing& timing);
Timing TimingFromJson(const Json& json);

// One line, whatever bytes its strings have.
std::string Dump(const Json& json);

}  // namespace reprise::doctor
