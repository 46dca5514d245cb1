#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <new>
#include <reprise/reprise.hpp>
#include <span>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/description/description.h"
#include "client/formats/array_file.h"
#include "client/formats/quote.h"
#include "os/scoped_folder.h"
#include "tests/fuzz/targets.h"

// A few bytes of Matrix Market may rightly ask for terabytes. So this process is short of memory,
// which the readers must survive as well.
void* operator new(size_t size) {
  void* memory = size <= size_t{32} << 20 ? std::malloc(size) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace reprise::fuzz {
namespace {

namespace fs = std::filesystem;

fs::path ScratchPath(std::string_view name) {
  static const os::ScopedFolder folder("reprise-fuzz");
  return folder.path() / name;
}

formats::Declaration Declare(unsigned char type, unsigned char rank) {
  const formats::Values types[] = {std::vector<double>(),   std::vector<float>(),
                                   std::vector<int32_t>(),  std::vector<int64_t>(),
                                   std::vector<uint32_t>(), std::vector<uint64_t>(),
                                   std::vector<uint8_t>()};
  const bool sparse = rank % 6 == 5;
  formats::Declaration declared{types[type % 8 % 7], sparse ? 2U : rank % 6U, sparse};
  if (sparse) declared.extents = {"n", rank % 12 == 5 ? "n" : "m"};
  return declared;
}

void CheckWellFormed(const formats::Array& array, const formats::Declaration& declared) {
  CHECK_EQ(array.values.index(), declared.like.index());
  CHECK_EQ(array.shape.size(), declared.rank);
  CHECK_EQ(array.pattern.has_value(), declared.sparse);
  const int64_t count = std::visit([](const auto& v) { return std::ssize(v); }, array.values);
  if (!declared.sparse) {
    CHECK(formats::ElementCount(array.shape) == count);
    return;
  }
  const auto& [offsets, columns] = *array.pattern;
  CHECK_EQ(std::ssize(offsets), array.shape[0] + 1);
  CHECK(offsets.front() == 0 && offsets.back() == count && std::ranges::is_sorted(offsets));
  CHECK_EQ(std::ssize(columns), count);
  for (int64_t row = 0; row < array.shape[0]; ++row) {
    const std::span entries(columns.begin() + offsets[row], columns.begin() + offsets[row + 1]);
    CHECK(std::ranges::adjacent_find(entries, std::greater_equal()) == entries.end());
    CHECK(entries.empty() || (entries.front() >= 0 && entries.back() < array.shape[1]));
  }
}

bool ArrayFile(std::string_view name, std::string_view selector, std::string_view contents,
               const formats::Declaration& declared) {
  const fs::path path = ScratchPath(name);
  fs::remove(path);  // Truncating would make the file system flush it.
  CHECK(std::ofstream(path, std::ios::binary) << contents);
  try {
    CheckWellFormed(formats::ReadArray(absl::StrCat(path.string(), "#", selector), declared, {},
                                       /*max_bytes=*/8 << 20),
                    declared);
    return true;
  } catch (const formats::FileError& error) {
    const std::string_view message = error.what();
    CHECK(message.find(name) != message.npos && formats::Printable(message) == message) << message;
    return false;
  }
}

bool DescriptionFile(reprise_format format, std::string_view contents) {
  // A description can name files, which must stay inside the scratch folder.
  if (contents.find_first_of("/\\") != std::string_view::npos) return false;
  try {
    const v1::LoadGraph load = client::ParseDescription(contents, format, ScratchPath("graph"));
    CHECK(v1::LoadGraph().ParseFromString(load.SerializeAsString())) << "it cannot be sent";
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool Files(std::string_view input) {
  if (input.size() < 3) return false;
  const std::string_view contents = input.substr(3);
  if (input[0] == 't') return DescriptionFile(REPRISE_FORMAT_TEXT, contents);
  if (input[0] == 'j') return DescriptionFile(REPRISE_FORMAT_JSON, contents);
  if (input[0] == 'b') return DescriptionFile(REPRISE_FORMAT_BINARY, contents);
  if (input[0] == '#') {  // The first line is a selector.
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(contents, absl::MaxSplits('\n', 1));
    return ArrayFile("in.csv", formats::Printable(parts.first), parts.second,
                     Declare(input[1], input[2]));
  }
  const char* name = input[0] == 'n' ? "in.npy" : input[0] == 'm' ? "in.mtx" : "in.csv";
  return ArrayFile(name, "", contents, Declare(input[1], input[2]));
}

}  // namespace reprise::fuzz
