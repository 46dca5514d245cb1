// The short form of run.sh: each target's seeds, and seeded mutations of them.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/log/globals.h"
#include "tests/fuzz/targets.h"

namespace reprise::fuzz {
namespace {

constexpr int kMutations = 3000;

// Overwrites a byte, or replaces a piece by one of another seed.
std::string Mutate(std::string text, const std::string& other, std::mt19937& random) {
  const size_t at = random() % text.size();
  if (random() % 3 == 0) {
    text[at] = static_cast<char>(random());
    return text;
  }
  const size_t removed = random() % 6, from = random() % other.size();
  return text.replace(at, removed, other, from, random() % 12);
}

// A seed must be accepted, unless its name starts with "bad".
void Exercise(bool (*target)(std::string_view), const std::vector<std::string>& folders) {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  std::map<std::filesystem::path, std::string> files;
  for (const std::string& folder : folders) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      std::ifstream file(entry.path(), std::ios::binary);
      files[entry.path()].assign(std::istreambuf_iterator<char>(file), {});
    }
  }
  std::vector<std::string> seeds;
  for (const auto& [path, seed] : files) {
    EXPECT_EQ(target(seed), !path.filename().string().starts_with("bad")) << path;
    seeds.push_back(seed);
  }
  ASSERT_FALSE(seeds.empty());

  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < kMutations; ++i) {
    const std::string& other = seeds[random() % seeds.size()];
    accepted += target(Mutate(seeds[i % seeds.size()], other, random));
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, kMutations);
}

TEST(CorpusTest, Language) { Exercise(Language, {"tests/fuzz/language"}); }
TEST(CorpusTest, Description) { Exercise(Description, {"tests/fuzz/description", "examples"}); }
TEST(CorpusTest, Python) { Exercise(Python, {"tests/fuzz/python"}); }
TEST(CorpusTest, Files) { Exercise(Files, {"tests/fuzz/files"}); }

}  // namespace
}  // namespace reprise::fuzz
