// Reads the files that make up a description or a program. Failures are thrown as Error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace reprise::client {

// `where` goes in front of a failure's message.
std::string ReadFile(const std::filesystem::path& path, std::string_view where);

// Without the byte-order mark that editors on Windows put first.
std::string_view Unmarked(std::string_view text, std::string_view where);

// The file's name, as UTF-8.
std::string LabelOf(const std::filesystem::path& path);

}  // namespace reprise::client
