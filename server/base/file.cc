#include "server/base/file.h"

#include <sys/mman.h>

#include <cerrno>
#include <fstream>
#include <sstream>

namespace reprise {

absl::StatusOr<Descriptor> MemoryFile(std::string_view contents) {
  Descriptor file(memfd_create("reprise", MFD_CLOEXEC));
  if (file.get() < 0) return absl::ErrnoToStatus(errno, "memfd_create");
  RETURN_IF_ERROR(WriteFile(file.path(), contents));
  return file;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) return absl::ErrnoToStatus(errno, path);
  std::ostringstream contents;
  contents << in.rdbuf();
  return std::move(contents).str();
}

absl::Status WriteFile(const std::string& path, std::string_view contents) {
  std::ofstream out(path, std::ios::binary);
  out << contents;
  out.close();
  return out ? absl::OkStatus() : absl::ErrnoToStatus(errno, path);
}

}  // namespace reprise
