#include "server/runtime/state/identity.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <zlib.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "server/base/sha256.h"

namespace reprise {
namespace {

// A header stays small, and names a difference as far as these go.
constexpr int kMostNamedNodes = 64;
constexpr std::string_view kBeforeValues = " of CRC ";

std::string WireForm(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    coded.WriteVarint64(message.ByteSizeLong());
    message.SerializeWithCachedSizes(&coded);
  }
  return bytes;
}

absl::Status AddToCrc(int64_t bytes,
                      absl::FunctionRef<absl::Status(int64_t, std::span<std::byte>)> read,
                      uint32_t& crc) {
  std::vector<std::byte> piece(std::min<int64_t>(bytes, 1 << 20));
  for (int64_t done = 0; done < bytes; done += std::ssize(piece)) {
    piece.resize(std::min(std::ssize(piece), bytes - done));
    RETURN_IF_ERROR(read(done, piece));
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> DigestOf(Queue& queue, const Buffer& buffer) {
  std::string digest =
      absl::StrCat(NameOf(buffer.type()), "[", absl::StrJoin(buffer.shape(), ", "), "]");
  uint32_t crc = 0;
  if (const SparsePattern* pattern = buffer.pattern()) {
    for (const auto& [part, count] : {std::pair(Part::kOffsets, buffer.shape()[0] + 1),
                                      std::pair(Part::kColumns, pattern->nonzeros())}) {
      const auto read = [&, which = part](int64_t at, std::span<std::byte> data) {
        return pattern->Read(queue, which, at, data);
      };
      RETURN_IF_ERROR(AddToCrc(count * sizeof(int64_t), read, crc));
    }
    absl::StrAppendFormat(&digest, " with pattern %08x", std::exchange(crc, 0));
  }
  const auto read = [&](int64_t at, std::span<std::byte> data) {
    return queue.Read(buffer.values().address + at, data);
  };
  RETURN_IF_ERROR(AddToCrc(buffer.values().bytes, read, crc));
  return digest + ValuesDigest(crc);
}

// The name of the first entry that differs, or that only one has.
std::optional<std::string> FirstDifference(
    const google::protobuf::Map<std::string, std::string>& saved, const Digests& now,
    bool values_too = true) {
  const auto compared = [&](std::string_view digest) {
    return values_too ? digest : digest.substr(0, digest.find(kBeforeValues));
  };
  for (const auto& [name, digest] : now) {
    if (!saved.contains(name) || compared(saved.at(name)) != compared(digest)) return name;
  }
  for (const auto& [name, digest] : saved) {
    if (!now.contains(name)) return name;
  }
  return std::nullopt;
}

std::string Shown(std::string_view text) {
  const std::string quoted = Quoted(text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

std::string ValuesDigest(uint32_t crc) { return absl::StrFormat("%s%08x", kBeforeValues, crc); }

Digests DigestsOf(const v1::Graph& graph) {
  Digests parts;
  if (!graph.entry().empty()) parts["the entry"] = graph.entry();
  for (const v1::Source& source : graph.sources())
    parts[absl::StrCat("module ", source.name())] = source.text();
  for (const v1::Buffer& buffer : graph.buffers()) parts["the list of buffers"] += WireForm(buffer);
  for (const v1::Module& module : graph.modules()) parts["the kernels' code"] += WireForm(module);
  for (int k = 0; k < graph.nodes_size(); ++k) {
    const v1::Node& node = graph.nodes(k);
    const std::string name = k >= kMostNamedNodes  ? "one of the last nodes"
                             : node.name().empty() ? absl::StrCat("node ", k)
                                                   : absl::StrCat("node ", node.name());
    absl::StrAppend(&parts[name], k, WireForm(node));
  }
  for (auto& [name, text] : parts) text = Sha256(text);
  return parts;
}

absl::StatusOr<Digests> DigestsOf(Queue& queue, const Program& program, const Binding& binding) {
  Digests digests;
  for (const auto& [name, id] : program.inputs) {
    const Symbol& symbol = program.symbols[id];
    if (symbol.set_up || symbol.hidden) continue;
    if (symbol.role != Symbol::kBuffer) {
      digests[name] = ToString(Decode(*binding.sizes.values[id], symbol.type));
    } else {
      ASSIGN_OR_RETURN(digests[name], DigestOf(queue, *binding.buffers.at(name).buffer));
    }
  }
  return digests;
}

absl::Status RequireSameGraph(const v1::Checkpoint& saved, const Digests& now) {
  const std::optional<std::string> part = FirstDifference(saved.graph(), now);
  if (!part) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the checkpoint is of another graph: ", Shown(*part),
                   !now.contains(*part)            ? " is only in that one"
                   : saved.graph().contains(*part) ? " differs"
                                                   : " is only in this one"));
}

absl::Status RequireSameArguments(const v1::Checkpoint& saved, const Digests& now,
                                  bool values_too) {
  const std::optional<std::string> name = FirstDifference(saved.arguments(), now, values_too);
  if (!name) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the checkpoint is of a run with other inputs: ", Quoted(*name), " was ",
      saved.arguments().contains(*name) ? Shown(saved.arguments().at(*name)) : "no input",
      ", and is now ", now.contains(*name) ? now.at(*name) : "no input"));
}

}  // namespace reprise
