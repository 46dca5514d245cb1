// Files for tests.
#pragma once

#include <string>
#include <string_view>

#include "os/scoped_folder.h"

namespace reprise::test {

// A fresh folder that is removed, with all in it, when the object goes.
class Scratch {
 public:
  Scratch();

  // The absolute path of a file in it.
  std::string Path(const std::string& name) const { return folder_.path().string() + "/" + name; }

  // Returns the file's path. Folders in `name` are made.
  std::string Write(const std::string& name, std::string_view contents) const;

  // Throws if there is no such file.
  std::string Read(const std::string& name) const;

 private:
  os::ScopedFolder folder_;
};

}  // namespace reprise::test
