// Writes a file whole or not at all.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace reprise::formats {

// At the end of a name, it marks a result that is not whole. What stands before it tells the
// format.
inline constexpr std::string_view kPartial = ".partial";

// Collects bytes in a temporary file beside `path`, compressed if `path` ends in .gz. Only Commit
// touches `path`, so a failure leaves what was there. Every failure throws FileError.
class OutputFile {
 public:
  // A symbolic link is followed. Anything at `path` but a writable regular file is refused.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(std::string_view bytes);

  // Puts the file in its place. Nothing may be called afterwards.
  void Commit();

 private:
  [[noreturn]] void Fail(std::string_view cause) const;

  std::string path_;
  std::string target_;
  std::string temporary_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace reprise::formats
