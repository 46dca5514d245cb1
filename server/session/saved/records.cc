#include "server/session/saved/records.h"

#include <fcntl.h>
#include <zlib.h>

#include <cerrno>
#include <filesystem>

#include "proto/protocol.h"
#include "server/base/file.h"

namespace reprise {
namespace {

// Little-endian.
struct RecordHead {
  uint32_t size;
  uint32_t crc;  // of `size`, and then of the message
};

RecordHead HeadOf(const std::string& bytes) {
  const uint32_t size = bytes.size();
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(&size), sizeof(size));
  return {size,
          static_cast<uint32_t>(crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), size))};
}

}  // namespace

absl::StatusOr<RecordFile> RecordFile::Create(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr) return absl::ErrnoToStatus(errno, path);
  return RecordFile(path, file);
}

absl::StatusOr<RecordFile> RecordFile::Open(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return absl::ErrnoToStatus(errno, path);
  return RecordFile(path, file);
}

absl::Status RecordFile::Write(const google::protobuf::MessageLite& message) {
  if (!message.SerializeToString(&bytes_)) return absl::InternalError("a record cannot be written");
  const RecordHead head = HeadOf(bytes_);
  const bool written = std::fwrite(&head, sizeof(head), 1, file_.get()) == 1 &&
                       std::fwrite(bytes_.data(), 1, bytes_.size(), file_.get()) == bytes_.size();
  return written ? absl::OkStatus() : absl::ErrnoToStatus(errno, path_);
}

absl::Status RecordFile::Commit(const std::string& path) {
  const Descriptor folder(
      open(std::filesystem::path(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  const bool done = std::fflush(file_.get()) == 0 && fsync(fileno(file_.get())) == 0 &&
                    std::rename(path_.c_str(), path.c_str()) == 0 && fsync(folder.get()) == 0;
  return done ? absl::OkStatus() : absl::ErrnoToStatus(errno, path_);
}

absl::Status RecordFile::Read(google::protobuf::MessageLite& message) {
  RecordHead head = {};
  const bool begins =
      std::fread(&head, sizeof(head), 1, file_.get()) == 1 && head.size <= 2U * kMaxMessageBytes;
  bytes_.resize(begins ? head.size : 0);
  const bool whole = begins && std::fread(bytes_.data(), 1, head.size, file_.get()) == head.size &&
                     HeadOf(bytes_).crc == head.crc && message.ParseFromString(bytes_);
  return whole ? absl::OkStatus() : absl::DataLossError(path_ + " is damaged");
}

}  // namespace reprise
