#include "client/cli/snapshots.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/report.h"
#include "client/cli/transfer.h"
#include "client/formats/array_file.h"
#include "client/formats/npy.h"
#include "client/formats/npy_codes.h"
#include "re2/re2.h"

namespace reprise::cli {
namespace {

// With the counts of the loops in place of {iteration}, such as "3-100".
std::string PathAt(std::string path, std::vector<int64_t> counts, int64_t iteration,
                   int occurrence) {
  static constexpr LazyRE2 kField = {R"(\{iteration(?::0(\d\d?)d?)?\})"};
  counts.push_back(iteration);
  for (std::string width; RE2::PartialMatch(path, *kField, &width);) {
    const auto pad = [&](std::string* out, int64_t count) {
      absl::StrAppendFormat(out, "%0*d", width.empty() ? 1 : std::stoi(width), count);
    };
    RE2::Replace(
        &path, *kField,
        absl::StrJoin(counts, "-", pad) + (occurrence > 1 ? absl::StrCat("_", occurrence) : ""));
  }
  return path;
}

void WriteOne(const std::string& path, const SnapshotArray& from, formats::Array array) {
  const std::string_view bytes(static_cast<const char*>(from.values.data()),
                               from.values.size() * SizeOf(from.values.type()));
  // It needs no copy.
  if (!array.pattern && absl::EndsWithIgnoreCase(formats::WithoutCompression(path), ".npy")) {
    formats::OutputFile file(path);
    file.Write(formats::NpyHeader(
        {std::string(formats::kNpyCodes.at(static_cast<size_t>(from.values.type()))), from.shape}));
    file.Write(bytes);
    return file.Commit();
  }
  if (!array.pattern) array.shape = from.shape;
  array.values = Zeros(from.values.type(), from.values.size());
  array.boolean = from.values.type() == Type::kBool;
  std::visit(
      [&](auto& values) { bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size()); },
      array.values);
  formats::WriteArray(path, array);
}

}  // namespace

void CheckSnapshotTargets(const std::vector<Assignment>& targets) {
  for (const auto& [name, pattern] : targets) {
    const std::string path = PathAt(pattern, {}, 0, 1);
    if (RE2::PartialMatch(path, R"(\{iteration|\{\w*(:\w*)?\})"))
      throw UsageError(pattern + ": write {iteration}, or {iteration:06} for six digits");
    formats::CheckWritable(path, 0);
  }
}

std::vector<std::string> NamesOf(const std::vector<Assignment>& targets) {
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Assignment& target : targets) names.push_back(target.name);
  return names;
}

SnapshotWriter::SnapshotWriter(const Executable& executable, std::vector<Assignment> targets)
    : targets_(std::move(targets)) {
  const Signature signature = targets_.empty() ? Signature() : executable.Describe().signature;
  for (const auto& [name, path] : targets_) {
    const Declaration* declared = signature.FindBuffer(name);
    if (declared == nullptr || !declared->sparse) continue;
    const Buffer buffer = executable.GetBuffer(name);
    formats::Array& matrix = matrices_[name] = {buffer.shape(), {}, formats::Pattern()};
    formats::CheckSparseWritable(path, matrix.shape);
    buffer.ReadPattern(matrix.pattern->row_offsets, matrix.pattern->columns);
  }
}

bool SnapshotWriter::Write(const Snapshot& snapshot, bool partial) const {
  bool all = true;
  for (size_t k = 0; k < targets_.size(); ++k) {
    const std::string whole = PathAt(targets_[k].value, snapshot.outer_iterations,
                                     snapshot.iteration, snapshot.occurrence);
    const std::string path = absl::StrCat(whole, partial ? formats::kPartial : "");
    const auto matrix = matrices_.find(targets_[k].name);
    all &= TryToWrite([&] {
      WriteOne(path, snapshot.arrays[k],
               matrix != matrices_.end() ? matrix->second : formats::Array());
      if (partial) PrintProblem(absl::StrCat("wrote ", path, " in place of ", whole));
    });
  }
  return all;
}

}  // namespace reprise::cli
