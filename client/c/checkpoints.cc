#include "client/c/checkpoints.h"

#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "client/c/transfer.h"
#include "client/failure.h"
#include "client/formats/archives/npz.h"
#include "client/formats/npy_codes.h"

namespace reprise::client {
namespace {

constexpr size_t kMostMembers = 1 << 18;

class CheckpointFile : public CheckpointSink {
 public:
  explicit CheckpointFile(std::string path) : path_(std::move(path)) {
    const formats::OutputFile trial(NextPath());
  }

  void Begin(const std::string& header) override {
    error_.clear();
    Try([&] {
      writer_.emplace(NextPath());
      writer_->StartArray(formats::kCheckpointHeader, {absl::StrCat("S", header.size()), {}},
                          std::ssize(header));
      writer_->Write(header);
    });
  }
  void BeginArray(const v1::NamedArray& array, uint64_t bytes) override {
    Try([&] {
      writer_->StartArray(std::string(array.name()),
                          {std::string(formats::kNpyCodes.at(array.type())),
                           {array.shape().begin(), array.shape().end()}},
                          static_cast<int64_t>(bytes));
    });
  }
  void Write(std::span<const char> bytes) override {
    Try([&] { writer_->Write({bytes.data(), bytes.size()}); });
  }
  void End() override {
    Try([&] { writer_->Commit(); });
    writer_.reset();
  }
  const std::string& error() const override { return error_; }

 private:
  std::string NextPath() {
    for (std::error_code ignored; absl::StrContains(path_, "{number}"); ++number_) {
      std::string path = absl::StrReplaceAll(path_, {{"{number}", absl::StrCat(number_)}});
      if (!std::filesystem::exists(path, ignored)) return path;
    }
    return path_;
  }

  // A full disk must not end the replay, and there may be room for the next one.
  template <typename Work>
  void Try(const Work& work) {
    try {
      if (error_.empty()) work();
    } catch (const std::exception& failure) {
      error_ = failure.what();
      writer_.reset();
    }
  }

  const std::string path_;
  int64_t number_ = 1;
  std::optional<formats::NpzWriter> writer_;
  std::string error_;
};

// Reads a member's elements to their end, and gives them to `take` with their offsets.
template <typename Take>
v1::NamedArray ReadMember(const std::string& name, formats::InputFile& member, const Take& take) {
  const formats::NpyForm form = formats::ReadNpyForm(member);
  const size_t type = std::ranges::find(formats::kNpyCodes, form.code) - formats::kNpyCodes.begin();
  if (type == formats::kNpyCodes.size() || !utf8_range::IsStructurallyValid(name))
    member.Fail("no checkpoint has such an array");
  v1::NamedArray array;
  array.set_name(name);
  array.set_type(static_cast<v1::Type>(type));
  array.mutable_shape()->Assign(form.shape.begin(), form.shape.end());
  const uint64_t element = reprise_type_size(array.type());
  const uint64_t count = *formats::ElementCount(form.shape);
  uint64_t offset = 0;
  for (std::string_view bytes;
       offset / element <= count && !(bytes = member.Take(kPieceBytes)).empty();
       offset += bytes.size())
    take(offset, bytes);
  if (offset % element != 0 || offset / element != count)
    member.Fail("it is damaged: its size is not that of its shape");
  return array;
}

// The header and the arrays, with those that have no axes first. `scalars` gets the bytes of those.
v1::Restore Survey(const std::string& path, formats::NpzReader& file,
                   std::map<std::string, std::string>& scalars) {
  v1::Restore restore;
  file.ForEach([&](const std::string& name, formats::InputFile& member) {
    if (name == formats::kCheckpointHeader) {
      restore.set_header(formats::ReadNpyString(member, formats::kLongestCheckpointHeader));
      if (!member.Peek(1).empty() || !utf8_range::IsStructurallyValid(restore.header()))
        member.Fail("it is damaged");
      return;
    }
    if (std::cmp_equal(restore.arrays_size(), kMostMembers))
      member.Fail("there are too many arrays");
    uint32_t crc = 0;
    std::string first;
    v1::NamedArray& array = *restore.add_arrays() =
        ReadMember(name, member, [&](uint64_t, std::string_view bytes) {
          crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
          first = bytes.substr(0, 16);
        });
    array.set_crc(crc);
    if (array.shape().empty()) scalars[name] = first;
  });
  if (restore.header().empty())
    throw formats::FileError(path + ": it is no checkpoint, since it has no header");
  std::stable_partition(restore.mutable_arrays()->pointer_begin(),
                        restore.mutable_arrays()->pointer_end(),
                        [](const v1::NamedArray* array) { return array->shape().empty(); });
  return restore;
}

void SendCheckpoint(const std::string& path, const RemoteObject& executable) {
  Connection& connection = *executable.connection();
  formats::NpzReader file(path);
  std::map<std::string, std::string> scalars;
  v1::Command command;
  *command.mutable_restore() = Survey(path, file, scalars);
  command.mutable_restore()->set_executable(executable.handle());
  connection.Call(command);

  v1::Write write;
  write.set_executable(executable.handle());
  const auto send = [&](uint64_t offset, std::string_view bytes) {
    write.set_offset(offset);
    PostWrites(connection, write, bytes);
  };
  for (const v1::NamedArray& array : command.restore().arrays()) {
    if (!array.shape().empty()) break;
    send(0, scalars.at(std::string(array.name())));
    write.set_array(write.array() + 1);
  }
  file.ForEach([&](const std::string& name, formats::InputFile& member) {
    if (name == formats::kCheckpointHeader || scalars.contains(name)) return;
    ReadMember(name, member, send);
    write.set_array(write.array() + 1);
  });
}

}  // namespace

std::unique_ptr<CheckpointSink> SaveCheckpointsIn(const std::string& path) {
  try {
    return std::make_unique<CheckpointFile>(path);
  } catch (const formats::FileError& error) {
    Refuse(error.what());
  }
}

void RestoreFrom(const std::string& path, const RemoteObject& executable) {
  executable.connection()->queue().Settle();
  try {
    SendCheckpoint(path, executable);
  } catch (const formats::FileError& error) {
    std::error_code ignored;
    Fail(std::filesystem::exists(path, ignored) ? Code::kDataLoss : Code::kNotFound, error.what());
  } catch (const Error& error) {
    if (error.code() != Code::kDataLoss && error.code() != Code::kFailedPrecondition) throw;
    throw Error(error.code(), absl::StrCat(path, ": ", error.message()), error.reason());
  }
}

}  // namespace reprise::client
