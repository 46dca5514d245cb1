#include "server/compiler/check/expressions/hints.h"

#include <array>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "server/base/suggest.h"

namespace reprise {
namespace {

const std::map<std::string_view, std::string_view> kEquivalents = {
    {"absolute", "abs(x)"},
    {"all", "min(x != 0)"},
    {"amax", "max(x)"},
    {"amin", "min(x)"},
    {"any", "max(x != 0)"},
    {"arccos", "acos(x)"},
    {"arcsin", "asin(x)"},
    {"arctan", "atan(x)"},
    {"arctan2", "atan2(y, x)"},
    {"around", "round(x)"},
    {"bool", "x != 0"},
    {"clip", "minimum(maximum(x, low), high)"},
    {"cumsum", "a scan node"},
    {"double", "f64(x)"},
    {"exp2", "2.0 ** x"},
    {"fabs", "abs(x)"},
    {"float", "f64(x)"},
    {"float32", "f32(x)"},
    {"float64", "f64(x)"},
    {"int", "i64(x)"},
    {"int32", "i32(x)"},
    {"int64", "i64(x)"},
    {"isinf", "abs(x) == inf"},
    {"isnan", "x != x"},
    {"len", "the extent that the buffer's shape names"},
    {"ln", "log(x)"},
    {"log10", "log(x) / log(10)"},
    {"log2", "log(x) / log(2)"},
    {"matmul", "A @ x"},
    {"mean", "sum(x) / n"},
    {"mod", "x % y"},
    {"pow", "x ** y"},
    {"power", "x ** y"},
    {"rint", "round(x)"},
    {"sort", "a sort node"},
    {"square", "x ** 2"},
    {"transpose", "A.T"},
    {"uint32", "u32(x)"},
    {"uint64", "u64(x)"},
    {"uint8", "u8(x)"},
    {"vdot", "dot(x, y)"},
    {"where", "a if condition else b"},
};

// The other names of Python, NumPy and scipy.special that are within two edits of a function here.
const std::set<std::string_view> kLookAlikes = absl::StrSplit(
    "acosh as ascii asinh async atanh basic bin cosdg cosm1 count cov cross det erfcx erfi exp1 "
    "exp10 expi expit expn fmax fmin frexp fsum isin isqrt ldexp logit long ma map nan normal pos "
    "sfc64 short sinc sindg sub tandg tau ulong xlog1py xlogy",
    ' ');

}  // namespace

std::string HintForFunction(std::string_view name, const std::vector<std::string_view>& functions) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (const auto found = kEquivalents.find(lower); found != kEquivalents.end())
    return absl::StrCat("; use ", found->second);
  return kLookAlikes.contains(lower) ? "" : DidYouMean(name, functions);
}

std::string HintForValue(const Scope& scope, std::string_view name) {
  for (std::string_view constant : std::array{"pi", "inf", "nan", "True", "False"}) {
    if (absl::EqualsIgnoreCase(name, constant)) return DidYouMean(name, std::array{constant});
  }
  if (name.size() > 1) return scope.Suggest(name, {"iteration"});
  // Any short name is one edit from a letter.
  const std::string other_case(1, name[0] ^ ('a' ^ 'A'));
  if (scope.Find(other_case) || scope.locals.contains(other_case))
    return DidYouMean(name, std::array{other_case});
  if (name == "e") return "; for Euler's number, use exp(1)";
  if (name < "i" || name > "l") return "";
  return absl::StrCat("; an index gets its range from a subscript on the left, as in y[", name,
                      "] = ..., or from `for ", name, " in range(...)`");
}

}  // namespace reprise
