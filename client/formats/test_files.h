// Files for the tests of this folder.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "client/formats/array_file.h"

namespace reprise::formats {

// Gives each test an empty folder.
class FileTest : public testing::Test {
 protected:
  FileTest() { std::filesystem::create_directories(folder_); }
  ~FileTest() override { std::filesystem::remove_all(folder_); }

  std::string Path(std::string_view name) const { return folder_ + std::string(name); }

  // `name` may end in a selector.
  Array Read(std::string_view name, std::string_view bytes, const Declaration& declared,
             int64_t max_bytes = kNoLimit) const {
    std::ofstream(Path(name.substr(0, name.find('#'))), std::ios::binary) << bytes;
    return ReadArray(Path(name), declared, {}, max_bytes);
  }

  // Why the file is refused, without the folder; "accepted" if it is not.
  std::string Refusal(std::string_view name, std::string_view bytes, const Declaration& declared,
                      int64_t max_bytes = kNoLimit) const {
    try {
      Read(name, bytes, declared, max_bytes);
    } catch (const FileError& error) {
      return absl::StrReplaceAll(error.what(), {{folder_, ""}});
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

inline std::string Npy(const std::string& descr, const std::string& shape, const std::string& data,
                       bool fortran = false, char version = 1) {
  const std::string header = "{'descr': " + descr +
                             ", 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

template <typename T = double>
Array DenseArray(Shape shape, std::vector<T> values) {
  return {std::move(shape), std::move(values)};
}

}  // namespace reprise::formats
