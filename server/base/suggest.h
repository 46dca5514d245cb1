// "Did you mean" for messages about names.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/internal/damerau_levenshtein_distance.h"
#include "server/base/status.h"

namespace reprise {

// ` (did you mean "q"?)` if one of `candidates` is close to `name`; else nothing.
template <typename Names>
std::string DidYouMean(std::string_view name, const Names& candidates) {
  const int most = name.size() <= 4 ? 1 : 2;
  std::string_view best;
  // Fewer edits win, and then a shared first letter.
  int least = 2 * most + 2;
  for (std::string_view candidate : candidates) {
    if (candidate == name || candidate.empty() || name.empty()) continue;
    const int edits = absl::strings_internal::CappedDamerauLevenshteinDistance(
        absl::AsciiStrToLower(name), absl::AsciiStrToLower(candidate), most);
    if (edits >= static_cast<int>(std::max(name.size(), candidate.size()))) continue;
    const int cost = 2 * edits + (candidate[0] != name[0]);
    if (cost < least) {
      least = cost;
      best = candidate;
    }
  }
  return best.empty() ? "" : absl::StrCat(" (did you mean ", Quoted(best), "?)");
}

}  // namespace reprise
