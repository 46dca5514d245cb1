// The samples of a replay as CSV, one row for each value of a monitor.
#pragma once

#include <cstdio>
#include <exception>
#include <memory>
#include <optional>
#include <reprise/reprise.hpp>
#include <string>
#include <string_view>

#include "client/formats/output_file.h"

namespace reprise::cli {

// A name as a quoted cell that no spreadsheet takes for a formula.
std::string CsvText(std::string_view name);

// The rows that a run had given when it took this checkpoint. 0 for a file that is none.
int64_t RowsBefore(const std::string& checkpoint);

// The file is replaced at the first sample, and then grows. One that is compressed is replaced at
// the end.
class History {
 public:
  // It goes on after that many of the file's rows.
  History(std::string path, int64_t kept_rows) : path_(std::move(path)), kept_rows_(kept_rows) {}

  // Never throws for a full disk, which must not end the replay: Finish reports it.
  void Add(const Sample& sample);

  // Throws formats::FileError.
  void Finish();

 private:
  void Start();

  const std::string path_;
  const int64_t kept_rows_;
  std::optional<formats::OutputFile> whole_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> growing_{nullptr, std::fclose};
  std::exception_ptr failure_;
};

}  // namespace reprise::cli
