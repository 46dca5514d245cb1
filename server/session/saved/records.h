// The file of a saved session: messages, each after its length and its CRC-32.
#pragma once

#include <google/protobuf/message_lite.h>

#include <cstdio>
#include <memory>
#include <string>

#include "server/base/status.h"

namespace reprise {

class RecordFile {
 public:
  // Only this user can read a new one.
  static absl::StatusOr<RecordFile> Create(const std::string& path);
  static absl::StatusOr<RecordFile> Open(const std::string& path);

  absl::Status Write(const google::protobuf::MessageLite& message);
  // Syncs it, and gives it its name.
  absl::Status Commit(const std::string& path);
  absl::Status Read(google::protobuf::MessageLite& message);

 private:
  RecordFile(std::string path, std::FILE* file)
      : path_(std::move(path)), file_(file, std::fclose) {}

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string bytes_;
};

}  // namespace reprise
