#include "client/formats/archives/members.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/formats/archives/unpack.h"

namespace reprise::formats {
namespace {

using Path = std::filesystem::path;

constexpr size_t kMaxListBytes = 16 << 20;

// Such as the ._A.mtx and .DS_Store that macOS adds.
bool IsHidden(const Path& member) { return member.filename().string().starts_with('.'); }

template <typename Test>
std::vector<size_t> Matching(const std::vector<std::string>& members, const Test& test) {
  std::vector<size_t> found;
  for (size_t i = 0; i < members.size(); ++i) {
    if (test(Path(members[i]))) found.push_back(i);
  }
  return found;
}

[[noreturn]] void OfferMembers(const InputFile& file, std::string_view problem,
                               const std::vector<std::string>& members,
                               const std::vector<size_t>& offered) {
  constexpr size_t kMostShown = 12, kLongestShown = 300;
  std::vector<std::string> shown;
  for (size_t k = 0; k < std::min(offered.size(), kMostShown); ++k) {
    const std::string& member = members[offered[k]];
    shown.push_back(member.size() > kLongestShown ? Quote(member) : member);
  }
  file.FailAt(0, absl::StrCat(problem, "; choose one of ", absl::StrJoin(shown, ", "),
                              offered.size() > kMostShown ? " and more" : "", ", as in ",
                              file.name(), "#", shown[0]));
}

}  // namespace

std::vector<std::string> ListMembers(InputFile& file) {
  std::vector<std::string> members;
  size_t bytes = 0;
  Archive archive(file);
  while (const std::optional<std::string> path = archive.Next()) {
    bytes += path->size() + 1;
    if (bytes > kMaxListBytes) file.FailAt(0, "the names of its members take more than 16 MiB");
    members.push_back(Printable(absl::StripPrefix(*path, "./")));
  }
  return members;
}

size_t ChooseMember(const InputFile& file, const std::vector<std::string>& members,
                    std::string_view wanted) {
  const std::vector<size_t> visible =
      Matching(members, [](const Path& each) { return !IsHidden(each); });
  if (visible.empty()) file.FailAt(0, "the archive holds no file");
  if (wanted.empty()) {
    const std::string name = Path(file.name()).filename();
    const std::vector<size_t> namesakes = Matching(members, [&](const Path& each) {
      const std::string stem = each.stem();
      return each.extension() == ".mtx" &&
             (name.starts_with(stem + ".tar") || Path(name).stem() == stem);
    });
    if (namesakes.size() == 1) return namesakes[0];
    if (visible.size() == 1) return visible[0];
    OfferMembers(file, absl::StrCat("the archive holds ", visible.size(), " files"), members,
                 visible);
  }

  wanted = absl::StripPrefix(wanted, "./");
  std::vector<size_t> found = Matching(members, [&](const Path& each) { return each == wanted; });
  if (found.size() > 1) {
    file.FailAt(0, absl::StrCat("the archive holds ", Quote(wanted), " more than once; unpack it"));
  }
  if (found.empty()) {
    found = Matching(members, [&](const Path& each) {
      return each.filename() == wanted || each.stem() == wanted ||
             each.parent_path() / each.stem() == wanted;
    });
  }
  if (found.empty()) OfferMembers(file, "it has no member " + Quote(wanted), members, visible);
  if (found.size() > 1) OfferMembers(file, "several members are " + Quote(wanted), members, found);
  return found[0];
}

}  // namespace reprise::formats
