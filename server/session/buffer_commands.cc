#include "server/session/buffer_commands.h"

#include <ranges>
#include <utility>

#include "server/base/suggest.h"
#include "server/compiler/check/declarations.h"
#include "server/session/state_commands.h"

namespace reprise {
namespace {

void Describe(Session& session, const std::shared_ptr<Buffer>& buffer, Quota::Lease lease,
              v1::BufferInfo& info) ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock) {
  info.set_handle(session.objects.Add(buffer, std::move(lease)));
  info.set_type(static_cast<v1::Type>(buffer->type().code()));
  info.mutable_shape()->Assign(buffer->shape().begin(), buffer->shape().end());
  info.set_sparse(buffer->pattern() != nullptr);
  if (info.sparse()) info.set_nonzeros(buffer->pattern()->nonzeros());
}

absl::StatusOr<SparsePattern*> PatternOf(const Buffer& buffer) {
  if (buffer.pattern() == nullptr) return Invalid("the buffer is dense, so it has no pattern");
  return buffer.pattern();
}

absl::StatusOr<Part> PartFromProto(v1::Part part) {
  if (!v1::Part_IsValid(part)) return Invalid("there is no part number ", static_cast<int>(part));
  return static_cast<Part>(part);
}

absl::StatusOr<std::span<const std::byte>> BytesOf(Session& session, const v1::Write& command,
                                                   SharedMemory& memory)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock) {
  if (!command.has_shared()) return std::as_bytes(std::span(command.data()));
  Window* window = memory.Use(session, command.shared().size());
  if (window == nullptr) return absl::FailedPreconditionError("the stream has no shared memory");
  const v1::SharedRange& range = command.shared();
  const auto bytes = window->to_daemon().At(range.position(), range.size());
  if (!bytes) {
    return absl::OutOfRangeError(absl::StrCat(range.size(), " bytes at position ", range.position(),
                                              " are no piece of the shared memory"));
  }
  return *bytes;
}

}  // namespace

absl::Status CreateBuffer(Session& session, const v1::CreateBuffer& command, v1::BufferInfo& info) {
  if (!v1::Type_IsValid(command.type()))
    return Invalid("there is no type number ", static_cast<int>(command.type()));
  const auto type = ElementType::Of(command.type());
  std::optional<PatternFormat> format;
  if (command.has_sparse()) {
    ASSIGN_OR_RETURN(const Type index_type, TypeFromProto(command.sparse().index_type()));
    format = {command.sparse().nonzeros(), index_type, command.sparse().index_base(),
              session.environment.options.wide_indices};
  }
  ASSIGN_OR_RETURN(Quota::Lease lease, session.limits.buffers.Take());
  ASSIGN_OR_RETURN(const auto buffer,
                   Buffer::Create(*session.queue, type,
                                  {command.shape().begin(), command.shape().end()}, format));
  Describe(session, buffer, std::move(lease), info);
  return absl::OkStatus();
}

absl::Status GetBuffer(Session& session, const v1::GetBuffer& command, v1::BufferInfo& info) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  const auto& buffers = instantiation->executable.binding().buffers;
  const auto found = buffers.find(command.name());
  const Program& program = instantiation->executable.program();
  if (found == buffers.end() || program.symbols[program.inputs.at(found->first)].set_up) {
    return absl::NotFoundError(absl::StrCat("the graph has no buffer ", Quoted(command.name()),
                                            DidYouMean(command.name(), std::views::keys(buffers))));
  }
  ASSIGN_OR_RETURN(Quota::Lease lease, session.limits.buffers.Take());
  Describe(session, found->second.buffer, std::move(lease), info);
  return absl::OkStatus();
}

absl::Status WriteBuffer(Session& session, const v1::Write& command, SharedMemory& memory) {
  ASSIGN_OR_RETURN(const std::span<const std::byte> data, BytesOf(session, command, memory));
  Environment& environment = session.environment;
  (command.has_shared() ? environment.shared_bytes : environment.streamed_bytes) += data.size();
  if (command.executable() != 0) return WriteRestored(session, command, data);
  ASSIGN_OR_RETURN(const auto buffer, session.objects.Get<Buffer>(command.buffer()));
  ASSIGN_OR_RETURN(const Part part, PartFromProto(command.part()));
  if (part != Part::kValues) {
    ASSIGN_OR_RETURN(SparsePattern * pattern, PatternOf(*buffer));
    return pattern->Append(part, command.offset(), data);
  }
  ASSIGN_OR_RETURN(const uint64_t address, buffer->AddressOf(command.offset(), data.size()));
  buffer->Touch();
  return session.queue->Write(address, data);
}

absl::Status SealPattern(Session& session, const v1::SealPattern& command) {
  ASSIGN_OR_RETURN(const auto buffer, session.objects.Get<Buffer>(command.buffer()));
  ASSIGN_OR_RETURN(SparsePattern * pattern, PatternOf(*buffer));
  return pattern->Seal(*session.queue);
}

absl::Status CopyBuffer(Session& session, const v1::Copy& command) {
  ASSIGN_OR_RETURN(const auto source, session.objects.Get<Buffer>(command.source()));
  ASSIGN_OR_RETURN(const auto target, session.objects.Get<Buffer>(command.target()));
  if (source->type() != target->type())
    return Invalid("cannot copy ", NameOf(source->type()), " values to a buffer of ",
                   NameOf(target->type()));
  ASSIGN_OR_RETURN(const uint64_t from, source->AddressOf(command.source_offset(), command.size()));
  ASSIGN_OR_RETURN(const uint64_t to, target->AddressOf(command.target_offset(), command.size()));
  if (from < to + command.size() && to < from + command.size())
    return Invalid("the source and the target of a copy overlap");
  target->Touch();
  return session.queue->Copy(to, from, command.size());
}

absl::Status CheckRead(Session& session, const v1::Read& command) {
  ASSIGN_OR_RETURN(const auto buffer, session.objects.Get<Buffer>(command.buffer()));
  ASSIGN_OR_RETURN(const Part part, PartFromProto(command.part()));
  if (part == Part::kValues) return buffer->AddressOf(command.offset(), command.size()).status();
  ASSIGN_OR_RETURN(const SparsePattern* pattern, PatternOf(*buffer));
  return pattern->CheckRead(part, command.offset(), command.size());
}

absl::Status SendRead(Session& session, const v1::Read& command, int index, const Sender& sender) {
  ASSIGN_OR_RETURN(const auto buffer, session.objects.Get<Buffer>(command.buffer()));
  const bool values = command.part() == v1::VALUES;
  v1::Data model;
  model.set_read(index);
  return sender.SendBytes(
      model, command.size(), command.shared() && values,
      [&](uint64_t done, std::span<std::byte> data) {
        const uint64_t offset = command.offset() + done;
        return values ? session.queue->Read(buffer->values().address + offset, data)
                      : buffer->pattern()->Read(*session.queue, static_cast<Part>(command.part()),
                                                offset, data);
      });
}

}  // namespace reprise
