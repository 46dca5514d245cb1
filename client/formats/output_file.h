// Writes a file whole or not at all.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace reprise::formats {

// At the end of a name, it marks a result that is not whole. What stands before it tells the
// format.
inline constexpr std::string_view kPartial = ".partial";

// `path` without kPartial, and without a .gz, .bz2, .xz or .zst before that.
std::string_view WithoutCompression(std::string_view path);

// Collects bytes in a temporary file beside `path`, compressed as its name says. Only Commit
// touches `path`, so a failure leaves what was there. Every failure throws FileError.
class OutputFile {
 public:
  // A symbolic link is followed. Anything at `path` but a writable regular file is refused.
  //
  // A `durable` one is never compressed, and is on the disk before it takes the place of the last.
  // If its process is killed, the next one for that path removes what it has left.
  explicit OutputFile(std::string path, bool durable = false);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(std::string_view bytes);

  // Puts the file in its place. Nothing may be called afterwards.
  void Commit();

 private:
  void StartPacking();
  void Sync();
  void Pack(std::string_view bytes);
  void Check(bool packed) const;
  [[noreturn]] void Fail(std::string_view cause) const;

  std::string path_;
  const bool durable_;
  int64_t unsynced_ = 0;
  std::string target_;
  std::string temporary_;
  std::string pending_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  std::unique_ptr<archive, int (*)(archive*)> packer_;
};

}  // namespace reprise::formats
