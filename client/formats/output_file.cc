#include "client/formats/output_file.h"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/formats/array.h"

namespace reprise::formats {

namespace fs = std::filesystem;

OutputFile::OutputFile(std::string path) : path_(std::move(path)), file_(nullptr, gzclose) {
  std::error_code error;
  const fs::file_status old = fs::status(path_, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) Fail("it is not a regular file");
  if (fs::exists(old) && access(path_.c_str(), W_OK) != 0) Fail(std::strerror(errno));
  // weakly_canonical stops at a link to a file that does not exist yet.
  fs::path target = path_;
  while (old.type() == fs::file_type::not_found && fs::is_symlink(target, error))
    target = target.parent_path() / fs::read_symlink(target);
  target = fs::weakly_canonical(target, error);
  if (error) Fail(error.message());
  target_ = target;
  temporary_ = target.parent_path() / absl::StrCat(".reprise-", absl::Hex(std::random_device()()));
  const bool compressed = absl::EndsWithIgnoreCase(absl::StripSuffix(path_, kPartial), ".gz");
  file_.reset(gzopen(temporary_.c_str(), compressed ? "wxe" : "wxeT"));
  if (!file_) Fail(std::strerror(errno));
  gzbuffer(file_.get(), 1 << 17);
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), error);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::Write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    Fail(std::strerror(errno));
  }
}

void OutputFile::Commit() {
  if (gzclose(file_.release()) != Z_OK || std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    Fail(std::strerror(errno));
  }
  temporary_.clear();
}

void OutputFile::Fail(std::string_view cause) const {
  throw FileError(absl::StrCat(path_, ": cannot write: ", cause));
}

}  // namespace reprise::formats
