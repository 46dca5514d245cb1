// NumPy's .npz, one member at a time, so that none has to fit in memory. Every failure throws
// FileError.
#pragma once

#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "client/formats/input_file.h"
#include "client/formats/npy.h"
#include "client/formats/output_file.h"

namespace reprise::formats {

// The member of a checkpoint that is no array.
inline constexpr char kCheckpointHeader[] = "__header__";
inline constexpr size_t kLongestCheckpointHeader = 16 << 20;

// The file is durable, as OutputFile has it, and its members are not compressed.
class NpzWriter {
 public:
  explicit NpzWriter(std::string path);
  NpzWriter(const NpzWriter&) = delete;
  NpzWriter& operator=(const NpzWriter&) = delete;
  ~NpzWriter();

  // Write must then be given exactly `bytes`.
  void StartArray(const std::string& name, const NpyForm& form, int64_t bytes);
  void Write(std::string_view bytes);
  void Commit();

 private:
  void Check(bool done) const;

  const std::string path_;
  OutputFile file_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

// It keeps to the file that it has opened, even if another takes its place.
class NpzReader {
 public:
  explicit NpzReader(std::string path);

  // Gives each member, under its name without ".npy". One that is read to its end has been checked
  // against its CRC.
  void ForEach(const std::function<void(const std::string& name, InputFile& member)>& visit);

 private:
  const std::string path_;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace reprise::formats
