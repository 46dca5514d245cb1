#include "tests/harness/scratch.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "tests/harness/environment.h"

namespace reprise::test {

Scratch::Scratch() : folder_(TemporaryFolder() + "/scratch-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + folder_);
  }
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::Write(const std::string& name, std::string_view contents) const {
  const std::filesystem::path path = Path(name);
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) throw std::runtime_error("cannot write " + Path(name));
  return path;
}

std::string Scratch::Read(const std::string& name) const {
  const std::ifstream file(Path(name), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + Path(name));
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace reprise::test
