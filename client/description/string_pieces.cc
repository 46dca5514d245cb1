#include "client/description/string_pieces.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <re2/re2.h>

#include <set>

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
    for (size_t end; (end = piece.find('\n')) != piece.npos; piece.remove_prefix(end + 1)) {
      Extend(piece.substr(0, end));
      if (has_code_) earlier_indents_.insert(indent_);
      has_code_ = in_comment_ = false;
      quote_ = last_ = 0;
      indent_ = 0;
    }
    Extend(piece);
    static constexpr LazyRE2 kHeader = {R"(([ \t]+)(?:if|elif|else|for)\b.*:.*;\s*)"};
    if (!RE2::FullMatch(piece, *kHeader, &header_indent_)) header_indent_ = {};
  }

  // What would swallow the start of `piece`, or "".
  std::string_view Swallower(std::string_view piece) const {
    const std::string_view line = piece.substr(0, piece.find('\n'));
    const std::string_view code = absl::StripLeadingAsciiWhitespace(line);
    if (code.empty() || code.starts_with(comment_)) return "";
    if (in_comment_) return "comment";
    if (comment_ != "#") return "";
    const size_t indent = line.size() - code.size();
    if (!header_indent_.empty() && indent == header_indent_.size()) return "one-line block";
    return last_ == ';' && indent < indent_ && earlier_indents_.contains(indent) ? "block" : "";
  }

 private:
  void Extend(std::string_view text) {
    for (; !text.empty() && !in_comment_; text.remove_prefix(1)) {
      if (quote_ == 0 && (text[0] == '"' || text[0] == '\'')) {
        quote_ = text[0];
      } else if (text[0] == quote_) {
        quote_ = 0;
      }
      in_comment_ = quote_ == 0 && text.starts_with(comment_);
      if (absl::ascii_isspace(text[0])) {
        indent_ += has_code_ ? 0 : 1;
      } else if (!in_comment_) {
        has_code_ = true;
        last_ = text[0];
      }
    }
  }

  std::string_view comment_;
  bool has_code_ = false;
  bool in_comment_ = false;
  char quote_ = 0;
  char last_ = 0;  // of the code
  size_t indent_ = 0;
  std::string_view header_indent_;
  std::set<size_t> earlier_indents_;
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
