// What the doctor tries. Each check has a private daemon to itself.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <reprise/reprise.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace reprise::doctor {

// CG at one size in one mode. Times are of an iteration.
struct Timing {
  int64_t unknowns = 0;
  std::string mode;
  double microseconds = 0;
  std::optional<double> model_microseconds;
  bool chosen = false;  // By `auto`.
};

// What a check works with.
struct Trial {
  Session Open(bool kernels = false) const {
    return Session::Open({.address = address, .kernels = kernels});
  }

  std::string address;
  LoopMode mode;
  std::function<void(const Timing&)> record;
};

struct Check {
  std::string name() const { return mode == LoopMode::kAuto ? family : family + "/" + Name(mode); }

  std::string family;
  // Returns a few words on what it found. Throws if anything fails or an answer is wrong.
  std::string (*run)(const Trial&);
  LoopMode mode = LoopMode::kAuto;
  std::vector<std::string> daemon_flags = {};
  bool needs_kernels = false;
  bool timed = false;
};

// In the order of the report.
std::vector<Check> AllChecks();

// speed.cc
std::string CheckSpeed(const Trial& trial);

inline void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace reprise::doctor
