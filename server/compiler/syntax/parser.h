// Parses the array language into an untyped tree. Every string_view points into the source.
#pragma once

#include <string_view>
#include <vector>

#include "server/base/status.h"

namespace reprise {

struct Syntax {
  enum Kind {
    kName,         // token
    kInteger,      // token
    kFloat,        // token
    kString,       // token, without its quotes
    kUnary,        // token children[0]
    kBinary,       // children[0] token children[1]; `and` and `or` too
    kComparison,   // children, with operators[k] between children[k] and children[k + 1]
    kConditional,  // children[0] if children[1] else children[2]
    kCall,         // token(children...)
    kSubscript,    // children[0][children[1], ...]
    kAttribute,    // children[0].token
    kGenerator,    // children[0] for token in children[1]
  };
  Kind kind = kName;
  std::string_view token = {};
  std::vector<Syntax> children = {};
  std::vector<std::string_view> operators = {};
  std::string_view text = {};  // all of it, for messages
  int depth = 1;
};

struct StatementSyntax {
  enum Kind {
    kAssign,  // target token value, where token is "=", "+=", ...
    kFor,     // for token in value: body
    kIf,      // if value: body, else: otherwise
    kBreak,
  };
  Kind kind = kAssign;
  std::string_view token;
  Syntax target;
  Syntax value;
  std::vector<StatementSyntax> body;
  std::vector<StatementSyntax> otherwise;
  std::string_view text;  // without the blocks
};

// Both refuse trees that are deeper than limits.h allows, so callers may recurse.
absl::StatusOr<Syntax> ParseExpression(std::string_view source);
// A failure leaves in `reached` where in `source` its statement starts, if that is known.
absl::StatusOr<std::vector<StatementSyntax>> ParseStatements(std::string_view source,
                                                             size_t& reached);

// `source` between backticks, on one line and shortened, for a message.
std::string Excerpt(std::string_view source);

}  // namespace reprise
