#include "server/compiler/check/aborts.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "server/compiler/check/expressions/conversions.h"
#include "server/compiler/check/expressions/expressions.h"

namespace reprise {
namespace {

void AddAlternatives(const Syntax& syntax, std::vector<const Syntax*>& alternatives) {
  if (syntax.kind != Syntax::kBinary || syntax.token != "or")
    return alternatives.push_back(&syntax);
  AddAlternatives(syntax.children[0], alternatives);
  alternatives.push_back(&syntax.children[1]);
}

// It goes to terminals and logs.
absl::Status CheckMessage(std::string_view message) {
  const auto is_control = [](unsigned char a, unsigned char b) { return a == 0xc2 && b < 0xa0; };
  if (message.empty() || message.size() > kMaxAbortMessageBytes ||
      std::ranges::any_of(message, absl::ascii_iscntrl) ||
      std::ranges::adjacent_find(message, is_control) != message.end()) {
    return Invalid("an abort_message is one line of 1 to ", kMaxAbortMessageBytes,
                   " bytes, without control characters");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckAbort(Scope& scope, const Syntax& condition, const v1::Loop& proto, Loop& loop) {
  for (const auto& message : proto.abort_message()) {
    RETURN_IF_ERROR(CheckMessage(message));
    loop.abort_messages.emplace_back(message);
  }
  if (loop.abort_messages.empty()) {
    const std::string quoted = Excerpt(proto.abort_if());
    loop.abort_messages.push_back(quoted.substr(1, quoted.size() - 2));
  }
  std::vector<const Syntax*> alternatives;
  if (loop.abort_messages.size() == 1) {
    alternatives = {&condition};
  } else {
    AddAlternatives(condition, alternatives);
  }
  if (alternatives.size() != loop.abort_messages.size()) {
    return Invalid("there are ", loop.abort_messages.size(), " of abort_message for ",
                   alternatives.size(), " joined by `or`; give one, or one for each");
  }
  std::vector<ArrayPtr> tests;
  for (const Syntax* alternative : alternatives) {
    ASSIGN_OR_RETURN(const Operand value, CheckScalar(scope, *alternative));
    tests.push_back(TruthOf(scope, value));
  }
  loop.abort_if = arrays::Integer(0);
  for (int64_t k = tests.size(); k > 0; --k)
    loop.abort_if = arrays::Select(tests[k - 1], arrays::Integer(k), loop.abort_if);
  return absl::OkStatus();
}

}  // namespace reprise
