#include "client/c/transfer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "client/c/guard.h"
#include "client/failure.h"
#include "proto/protocol.h"

namespace reprise::client {
namespace {

template <typename Index>
void WriteWidened(const reprise_buffer& buffer, v1::Part part, const reprise_array& indices) {
  const auto* narrow = static_cast<const Index*>(indices.data);
  std::vector<int64_t> wide;
  for (size_t sent = 0; sent < indices.count; sent += wide.size()) {
    const size_t count = std::min(indices.count - sent, kChunkBytes / sizeof(int64_t));
    wide.assign(narrow + sent, narrow + sent + count);
    Write(buffer, part, {sent * sizeof(int64_t), count * sizeof(int64_t)}, wide.data());
  }
}

// Sends the first of `bytes` with `command`, a Write, and returns how many.
size_t PostPiece(Connection& connection, v1::Command& command, std::string_view bytes) {
  if (Window* window = bytes.size() >= kMinSharedBytes ? connection.window() : nullptr) {
    const size_t size = std::min(bytes.size(), kPieceBytes);
    const absl::MutexLock lock(connection.upload_mutex());
    if (const std::optional<uint64_t> position = window->to_daemon().Reserve(size)) {
      std::memcpy(window->to_daemon().At(*position, size)->data(), bytes.data(), size);
      command.mutable_write()->clear_data();
      command.mutable_write()->mutable_shared()->set_position(*position);
      command.mutable_write()->mutable_shared()->set_size(size);
      connection.queue().Post(command);
      return size;
    }
  }
  bytes = bytes.substr(0, kChunkBytes);
  command.mutable_write()->clear_shared();
  command.mutable_write()->mutable_data()->assign(bytes);
  connection.queue().Post(command);
  return bytes.size();
}

std::span<char> Request(const RemoteObject& buffer, v1::Part part, ByteRange range, void* data,
                        v1::Read& request) {
  request.set_buffer(buffer.handle());
  request.set_shared(range.size >= kMinSharedBytes && buffer.connection()->window() != nullptr);
  request.set_part(part);
  request.set_offset(range.offset);
  request.set_size(range.size);
  return {static_cast<char*>(data), range.size};
}

}  // namespace

void PostWrites(Connection& connection, const v1::Write& model, std::string_view bytes) {
  v1::Command command;
  size_t sent = 0;
  do {  // Also when there is nothing to send, so that a stale handle is always noticed.
    *command.mutable_write() = model;
    command.mutable_write()->set_offset(model.offset() + sent);
    sent += PostPiece(connection, command, bytes.substr(sent));
  } while (sent < bytes.size());
}

void Write(const reprise_buffer& buffer, v1::Part part, ByteRange range, const void* data) {
  v1::Write model;
  model.set_buffer(buffer.object.handle());
  model.set_part(part);
  model.set_offset(range.offset);
  PostWrites(*buffer.object.connection(), model, {static_cast<const char*>(data), range.size});
}

// A U64 goes as it is: one too large for an I64 is refused as a negative index.
void WriteIndices(const reprise_buffer& buffer, v1::Part part, const reprise_array& indices,
                  v1::Type as) {
  if (indices.type == REPRISE_I32 && as == v1::I64) {
    WriteWidened<int32_t>(buffer, part, indices);
  } else if (indices.type == REPRISE_U32) {
    WriteWidened<uint32_t>(buffer, part, indices);
  } else {
    Write(buffer, part, {0, indices.count * CheckedTypeSize(indices.type)}, indices.data);
  }
}

void Read(const reprise_buffer& buffer, v1::Part part, ByteRange range, void* data) {
  v1::Command command;
  const auto target = Request(buffer.object, part, range, data, *command.mutable_read());
  buffer.object.connection()->Call(command, {target});
}

std::span<char> PrepareRead(const Connection& user, const reprise_read& read, v1::Read& request) {
  const reprise_buffer& buffer = Required(read.buffer, "the buffer to read");
  buffer.object.HandleIn(user, "the buffer to read");
  const reprise_array array{read.type, read.data, read.count};
  const ByteRange range = WholeRange(*buffer.info, CheckedArray(&array, "the array"));
  return Request(buffer.object, v1::VALUES, range, read.data, request);
}

void Copy(const reprise_buffer& target, ByteRange to, const reprise_buffer& source,
          ByteRange from) {
  Connection& connection = *target.object.connection();
  v1::Command command;
  v1::Copy& copy = *command.mutable_copy();
  copy.set_source(source.object.HandleIn(connection, "the source"));
  if (source.info->type != target.info->type) {
    Refuse("the source holds ", reprise_type_name(source.info->type), ", but the target holds ",
           reprise_type_name(target.info->type));
  }
  if (from.size != to.size) {
    const size_t element = CheckedTypeSize(source.info->type);
    Refuse("cannot copy ", from.size / element, " elements onto ", to.size / element);
  }
  copy.set_source_offset(from.offset);
  copy.set_target(target.object.handle());
  copy.set_target_offset(to.offset);
  copy.set_size(to.size);
  connection.queue().Post(command);
}

}  // namespace reprise::client
