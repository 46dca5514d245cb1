#include "server/compiler/syntax/lexer.h"

#include <algorithm>
#include <array>

#include "re2/re2.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"

namespace reprise {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"and", "break", "elif", "else", "for", "if", "in", "not", "or"});

constexpr LazyRE2 kNamePattern = {R"([A-Za-z_]\w*)"};
constexpr LazyRE2 kSkipped = {R"([ \t\r\f]+|#[^\r\n]*|\\\r?\n)"};

constexpr int kStepsOfAToken = 100;  // with its parsing

struct Rule {
  Token::Kind kind;
  LazyRE2 pattern;
};

// The first that matches wins.
const std::array<Rule, 5> kRules = {{
    {Token::kFloat, {R"((?:\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?|\d[\d_]*[eE][-+]?\d+)"}},
    {Token::kInteger, {R"(0[xX][[:xdigit:]_]+|\d[\d_]*)"}},
    {Token::kName, {R"([A-Za-z_]\w*)"}},
    {Token::kString, {R"("[^"\n]*"|'[^'\n]*')"}},
    {Token::kOperator, {R"(\*\*|//|<<|>>|[-+*/<>=!]=|[-+*/%&|^~@<>=()\[\],:;.])"}},
}};

bool IsKeyword(std::string_view text) {
  return std::ranges::find(kKeywords, text) != kKeywords.end();
}

Indent IndentOf(std::string_view line) {
  Indent indent;
  for (char c : line.substr(0, line.find_first_not_of(" \t"))) {
    indent.column = c == '\t' ? indent.column / 8 * 8 + 8 : indent.column + 1;
    ++indent.characters;
  }
  return indent;
}

}  // namespace

bool IsName(std::string_view text) {
  return text.size() <= kMaxNameLength && RE2::FullMatch(text, *kNamePattern) && !IsKeyword(text);
}

absl::StatusOr<std::vector<Token>> Tokenize(std::string_view source) {
  if (source.size() > kMaxSourceBytes) {
    return Invalid("the text is longer than the limit of ", kMaxSourceBytes, " bytes");
  }
  std::vector<Token> tokens;
  int brackets = 0;
  Indent indent = IndentOf(source);
  absl::string_view rest = source;
  Budget::Spend(source.size());
  while (!rest.empty()) {
    Budget::Spend(kStepsOfAToken);
    if (RE2::Consume(&rest, *kSkipped)) continue;
    const char* start = rest.data();
    if (rest.front() == '\n') {
      rest.remove_prefix(1);
      if (brackets > 0) continue;
      if (!tokens.empty() && tokens.back().kind != Token::kNewline) {
        tokens.push_back({Token::kNewline, {start, 1}, indent});
      }
      indent = IndentOf(rest);
      continue;
    }
    const auto* rule = std::ranges::find_if(
        kRules, [&](const Rule& r) { return RE2::Consume(&rest, *r.pattern); });
    if (rule == kRules.end()) {
      return Invalid("unexpected character at \"", absl::CHexEscape(rest.substr(0, 12)), "\"");
    }
    const std::string_view text(start, rest.begin());
    brackets += (text == "(" || text == "[") - (text == ")" || text == "]");
    tokens.push_back({IsKeyword(text) ? Token::kKeyword : rule->kind, text, indent});
  }
  tokens.push_back({Token::kEnd, source.substr(source.size()), {-1, -1}});
  return tokens;
}

}  // namespace reprise
