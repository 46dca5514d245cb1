#include "client/description/files.h"

#include <utf8_validity.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "client/failure.h"
#include "proto/protocol.h"

namespace reprise::client {

std::string ReadFile(const std::filesystem::path& path, std::string_view where) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  std::string contents;
  std::array<char, 16384> block;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (contents.size() > kMaxMessageBytes) {
      Refuse(where, path.string(), " is larger than ", kMaxMessageBytes >> 20, " MiB");
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    const int error = errno;
    Fail(error == ENOENT ? Code::kNotFound : Code::kInvalidArgument, where, "cannot read ",
         path.string(), ": ", ErrnoText(error));
  }
  return contents;
}

std::string_view Unmarked(std::string_view text, std::string_view where) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    Refuse(where, "the text is UTF-16; save it as UTF-8");
  }
  return absl::StripPrefix(text, "\xEF\xBB\xBF");
}

std::string LabelOf(const std::filesystem::path& path) {
  const std::string name = path.string();
  return utf8_range::IsStructurallyValid(name) ? name : absl::CHexEscape(name);
}

}  // namespace reprise::client
