#include "client/string_pieces.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <re2/re2.h>

#include "absl/strings/ascii.h"

namespace reprise::client {
namespace {

using Tokenizer = google::protobuf::io::Tokenizer;

struct NoErrors : google::protobuf::io::ErrorCollector {
  void RecordError(int, google::protobuf::io::ColumnNumber, std::string_view) override {}
};

// What is open at the end of the line so far.
class OpenLine {
 public:
  explicit OpenLine(std::string_view comment) : comment_(comment) {}

  void Append(std::string_view piece) {
    if (const size_t end = piece.rfind('\n'); end != piece.npos) {
      piece.remove_prefix(end + 1);
      *this = OpenLine(comment_);
    }
    static constexpr LazyRE2 kHeader = {R"(([ \t]+)(?:if|elif|else|for)\b.*:.*;\s*)"};
    if (!RE2::FullMatch(piece, *kHeader, &header_indent_)) header_indent_ = {};
    for (; !piece.empty() && !in_comment_; piece.remove_prefix(1)) {
      if (quote_ == 0 && (piece[0] == '"' || piece[0] == '\'')) {
        quote_ = piece[0];
      } else if (piece[0] == quote_) {
        quote_ = 0;
      }
      in_comment_ = quote_ == 0 && piece.starts_with(comment_);
    }
  }

  // What would swallow the start of `piece`, or "".
  std::string_view Swallower(std::string_view piece) const {
    const std::string_view line = piece.substr(0, piece.find('\n'));
    const std::string_view code = absl::StripLeadingAsciiWhitespace(line);
    if (code.empty() || code.starts_with(comment_)) return "";
    if (in_comment_) return "comment";
    const bool beside =
        !header_indent_.empty() && line.size() - code.size() == header_indent_.size();
    return beside && comment_ == "#" ? "one-line block" : "";
  }

 private:
  std::string_view comment_;
  bool in_comment_ = false;
  char quote_ = 0;
  std::string_view header_indent_;
};

}  // namespace

std::map<std::pair<int, int>, StringPieces> FindStringPieces(std::string_view description) {
  google::protobuf::io::ArrayInputStream input(description.data(), description.size());
  NoErrors errors;
  Tokenizer tokenizer(&input, &errors);
  tokenizer.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
  std::map<std::pair<int, int>, StringPieces> runs;
  StringPieces* run = nullptr;
  std::string joined;
  while (tokenizer.Next()) {
    const Tokenizer::Token& token = tokenizer.current();
    if (token.type != Tokenizer::TYPE_STRING) continue;
    if (tokenizer.previous().type != Tokenizer::TYPE_STRING) {
      run = &runs[{token.line, token.column}];
      joined.clear();
    }
    if (run != nullptr) run->push_back({joined.size(), token.line + 1});
    Tokenizer::ParseStringAppend(token.text, &joined);
  }
  return runs;
}

std::optional<Swallowed> FindSwallowedPiece(std::string_view text, const StringPieces& pieces,
                                            std::string_view comment) {
  OpenLine open(comment);
  for (size_t k = 0; k < pieces.size(); ++k) {
    const size_t end = k + 1 < pieces.size() ? pieces[k + 1].offset : text.size();
    const std::string_view piece = text.substr(pieces[k].offset, end - pieces[k].offset);
    if (const std::string_view by = open.Swallower(piece); !by.empty())
      return Swallowed{pieces[k].line, by};
    open.Append(piece);
  }
  return std::nullopt;
}

}  // namespace reprise::client
