#include "client/cli/history.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/formats/archives/npz.h"
#include "client/formats/array_file.h"
#include "client/formats/number.h"
#include "re2/re2.h"

namespace reprise::cli {

std::string CsvText(std::string_view name) {
  const bool formula = !name.empty() && absl::StrContains("=+-@ \t\r\n", name.front());
  return absl::StrCat(formula ? "\"'" : "\"", absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
}

int64_t RowsBefore(const std::string& checkpoint) {
  nlohmann::json header;
  try {
    formats::NpzReader(checkpoint)
        .ForEach([&](const std::string& name, formats::InputFile& member) {
          if (name == formats::kCheckpointHeader)
            header = nlohmann::json::parse(
                formats::ReadNpyString(member, formats::kLongestCheckpointHeader));
        });
    // Protobuf's JSON has a 64-bit integer as a string.
    return formats::Parse<int64_t>(header.value("streamed_values", "0")).value_or(0);
  } catch (const std::exception&) {
    return 0;  // The replay refuses it, with the cause.
  }
}

void History::Start() {
  constexpr std::string_view kColumns =
      "loop,outer_iterations,iteration,monitor,value,dropped_before";
  static constexpr LazyRE2 kRow = {R"re((?s)".*",[\d ]*,\d+,".*",[^,"]+,\d+\n)re"};
  whole_.emplace(path_).Write(absl::StrCat(kColumns, "\n"));
  if (kept_rows_ > 0 && std::filesystem::exists(path_)) {
    formats::InputFile old = formats::OpenInput(path_, formats::kNoLimit, {});
    int64_t left = old.NextLine() == kColumns ? kept_rows_ : 0;
    std::string row;
    while (const std::optional<std::string_view> line = left > 0 ? old.NextLine() : std::nullopt) {
      absl::StrAppend(&row, *line, "\n");
      if (std::ranges::count(row, '"') % 2 != 0) continue;
      // A run that was killed may have left half of one.
      if (RE2::FullMatch(row, *kRow)) whole_->Write(row);
      row.clear();
      --left;
    }
  }
  if (formats::WithoutCompression(path_) != path_) return;
  whole_->Commit();
  whole_.reset();
  growing_.reset(std::fopen(path_.c_str(), "ae"));
  if (!growing_) throw formats::FileError(path_ + ": cannot write: " + std::strerror(errno));
}

void History::Add(const Sample& sample) {
  const std::string place =
      absl::StrCat(CsvText(sample.loop), ",", absl::StrJoin(sample.outer_iterations, " "), ",",
                   sample.iteration);
  std::string rows;
  int64_t dropped = sample.dropped;
  for (const auto& [name, value] : sample.monitors) {
    absl::StrAppend(&rows, place, ",", CsvText(name), ",");
    formats::AppendNumber(rows, std::isnan(value) ? std::abs(value) : value);
    absl::StrAppend(&rows, ",", std::exchange(dropped, 0), "\n");
  }
  if (failure_ || rows.empty()) return;
  try {
    if (!whole_ && !growing_) Start();
    if (whole_) return whole_->Write(rows);
    if (std::fwrite(rows.data(), 1, rows.size(), growing_.get()) != rows.size() ||
        std::fflush(growing_.get()) != 0)
      throw formats::FileError(path_ + ": cannot write: " + std::strerror(errno));
  } catch (const formats::FileError&) {
    failure_ = std::current_exception();
  }
}

void History::Finish() {
  if (failure_) std::rethrow_exception(failure_);
  if (!whole_ && !growing_) Start();
  if (whole_) whole_->Commit();
}

}  // namespace reprise::cli
