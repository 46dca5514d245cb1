// Files for the tests of this folder.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

#include "client/formats/array_file.h"

namespace reprise::formats {

// Gives each test an empty folder.
class FileTest : public testing::Test {
 protected:
  FileTest() { std::filesystem::create_directories(folder_); }
  ~FileTest() override { std::filesystem::remove_all(folder_); }

  std::string Path(std::string_view name) const { return folder_ + std::string(name); }

  Array Read(std::string_view name, std::string_view bytes, const Declaration& declared) const {
    std::ofstream(Path(name), std::ios::binary) << bytes;
    return ReadArray(Path(name), declared);
  }

  // Why the file is refused, without the folder; "accepted" if it is not.
  std::string Refusal(std::string_view name, std::string_view bytes,
                      const Declaration& declared) const {
    try {
      Read(name, bytes, declared);
    } catch (const FileError& error) {
      return std::string(error.what()).substr(folder_.size());
    }
    return "accepted";
  }

  std::string Contents(std::string_view name) const {
    std::ifstream file(Path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  const std::string folder_ = testing::TempDir() + "formats/";
};

template <typename T = double>
Array DenseArray(Shape shape, std::vector<T> values) {
  return {std::move(shape), std::move(values)};
}

}  // namespace reprise::formats
