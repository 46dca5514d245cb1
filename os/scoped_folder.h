// A temporary folder.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace reprise::os {

// A fresh folder that only this user can enter. It goes, with all in it, when the object does.
class ScopedFolder {
 public:
  // Its name is `prefix`, a hyphen and six random characters. Throws std::system_error.
  explicit ScopedFolder(
      const std::string& prefix = "reprise",
      const std::filesystem::path& parent = std::filesystem::temp_directory_path()) {
    std::string name = std::filesystem::absolute(parent) / (prefix + "-XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    }
    path_ = name;
  }
  ScopedFolder(const ScopedFolder&) = delete;
  ScopedFolder& operator=(const ScopedFolder&) = delete;
  ~ScopedFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  // It is absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace reprise::os
