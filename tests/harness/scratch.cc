#include "tests/harness/scratch.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tests/harness/environment.h"

namespace reprise::test {

Scratch::Scratch() : folder_("scratch", TemporaryFolder()) {}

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
