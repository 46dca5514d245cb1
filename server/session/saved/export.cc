#include "server/session/saved/export.h"

#include <algorithm>
#include <map>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "proto/protocol.h"

namespace reprise {
namespace {

void AddNumber(const std::string& name, Number number, v1::Arguments& arguments) {
  v1::Argument& argument = *arguments.add_values();
  argument.set_name(name);
  std::visit(absl::Overload{[&](double value) { argument.set_f64(value); },
                            [&](int64_t value) { argument.set_i64(value); },
                            [&](uint64_t value) { argument.set_u64(value); }},
             number);
}

void AddBuffer(const std::string& name, uint64_t handle, v1::Arguments& arguments) {
  v1::Argument& argument = *arguments.add_values();
  argument.set_name(name);
  argument.set_buffer(handle);
}

class Exporter {
 public:
  explicit Exporter(const Sender& sender) : sender_(sender), queue_(*sender.session.queue) {}

  absl::Status Add(const Instantiation& instantiation) {
    const Executable& executable = instantiation.executable;
    const Binding binding = WithoutSetUps(executable.program(), executable.binding());
    v1::Instantiate instantiate;
    ASSIGN_OR_RETURN(const uint64_t graph, HandleOf(*instantiation.graph));
    instantiate.set_graph(graph);
    instantiate.set_interrupted(executable.interrupted());
    instantiate.set_unreturned(executable.unreturned());
    v1::Arguments& arguments = *instantiate.mutable_arguments();
    arguments.set_loop_mode(executable.wanted_mode());
    for (const auto& [name, number] : binding.numbers) {
      if (!executable.program().symbols[executable.program().inputs.at(name)].hidden)
        AddNumber(name, number, arguments);
    }
    for (const auto& [name, bound] : binding.buffers) {
      if (bound.own && bound.fill) AddNumber(name, *bound.fill, arguments);
      if (bound.own) continue;
      ASSIGN_OR_RETURN(const uint64_t buffer, HandleOf(*bound.buffer));
      AddBuffer(name, buffer, arguments);
    }
    *Next().mutable_instantiate() = instantiate;
    ASSIGN_OR_RETURN(const uint64_t handle, SendMaker());
    v1::NoteRun& run = runs_.emplace_back();
    run.set_executable(handle);
    for (const auto& [name, bound] : binding.buffers) {
      if (instantiation.origin && instantiation.origin->HasLeft(name, bound.buffer))
        (*run.mutable_buffers())[name] = instantiation.origin->arguments.at(name);
      if (bound.own) {
        RETURN_IF_ERROR(AddOwn(handle, name, *bound.buffer));
      } else {
        users_.emplace(bound.buffer.get(), std::pair(handle, name));
      }
    }
    return absl::OkStatus();
  }

  // The executables keep the rest alive.
  absl::Status Finish() {
    for (const v1::NoteRun& run : runs_) {
      *Next().mutable_note_run() = run;
      RETURN_IF_ERROR(Send());
    }
    for (uint64_t handle : passing_) {
      Next().mutable_destroy()->set_handle(handle);
      RETURN_IF_ERROR(Send());
    }
    return absl::OkStatus();
  }

 private:
  v1::Command& Next() {
    event_.set_sequence(sender_.sequence);
    event_.mutable_rebuild()->Clear();
    return *event_.mutable_rebuild();
  }
  absl::Status Send() {
    return sender_.sink.Send(event_) ? absl::OkStatus()
                                     : absl::CancelledError("the client is gone");
  }
  absl::StatusOr<uint64_t> SendMaker() {
    RETURN_IF_ERROR(Send());
    if (!event_.rebuild().has_instantiate()) passing_.push_back(made_ + 1);
    return ++made_;
  }

  absl::StatusOr<uint64_t> HandleOf(const Graph& graph) {
    if (handles_.contains(&graph)) return handles_.at(&graph);
    if (!Next().mutable_load_graph()->ParseFromString(graph.command))
      return absl::InternalError("a graph cannot be read again");
    ASSIGN_OR_RETURN(handles_[&graph], SendMaker());
    return made_;
  }

  absl::StatusOr<uint64_t> HandleOf(const Buffer& buffer) {
    if (handles_.contains(&buffer)) return handles_.at(&buffer);
    v1::CreateBuffer& create = *Next().mutable_create_buffer();
    create.set_type(static_cast<v1::Type>(buffer.type().code()));
    create.mutable_shape()->Assign(buffer.shape().begin(), buffer.shape().end());
    const SparsePattern* pattern = buffer.pattern();
    if (pattern != nullptr) {
      create.mutable_sparse()->set_nonzeros(pattern->nonzeros());
      create.mutable_sparse()->set_index_type(v1::I64);
    }
    ASSIGN_OR_RETURN(const uint64_t handle, SendMaker());
    RETURN_IF_ERROR(AddPart(handle, buffer, v1::VALUES, buffer.values().bytes));
    if (pattern != nullptr) {
      RETURN_IF_ERROR(
          AddPart(handle, buffer, v1::ROW_OFFSETS, (buffer.shape()[0] + 1) * sizeof(int64_t)));
      RETURN_IF_ERROR(AddPart(handle, buffer, v1::COLUMNS, pattern->nonzeros() * sizeof(int64_t)));
      Next().mutable_seal_pattern()->set_buffer(handle);
      RETURN_IF_ERROR(Send());
    }
    return handles_[&buffer] = handle;
  }

  absl::Status AddOwn(uint64_t executable, const std::string& name, const Buffer& buffer) {
    v1::GetBuffer& get = *Next().mutable_get_buffer();
    get.set_executable(executable);
    get.set_name(name);
    ASSIGN_OR_RETURN(const uint64_t handle, SendMaker());
    handles_[&buffer] = handle;
    // Older executables that share it have had a copy so far.
    for (auto [user, end] = users_.equal_range(&buffer); user != end; ++user) {
      v1::Update& update = *Next().mutable_update();
      update.set_executable(user->second.first);
      AddBuffer(user->second.second, handle, *update.mutable_arguments());
      RETURN_IF_ERROR(Send());
    }
    return AddPart(handle, buffer, v1::VALUES, buffer.values().bytes);
  }

  absl::Status AddPart(uint64_t handle, const Buffer& buffer, v1::Part part, uint64_t bytes) {
    v1::Write& write = *Next().mutable_write();
    write.set_buffer(handle);
    write.set_part(part);
    for (uint64_t done = 0; done < bytes; done += kChunkBytes) {
      write.set_offset(done);
      write.mutable_data()->resize(std::min(kChunkBytes, bytes - done));
      const std::span data = std::as_writable_bytes(std::span(*write.mutable_data()));
      RETURN_IF_ERROR(part == v1::VALUES
                          ? queue_.Read(buffer.values().address + done, data)
                          : buffer.pattern()->Read(queue_, static_cast<Part>(part), done, data));
      RETURN_IF_ERROR(Send());
    }
    return absl::OkStatus();
  }

  const Sender& sender_;
  Queue& queue_;
  v1::Event event_;
  uint64_t made_ = 0;
  std::vector<uint64_t> passing_;
  std::vector<v1::NoteRun> runs_;  // these follow all writes
  std::map<const void*, uint64_t> handles_;
  std::multimap<const Buffer*, std::pair<uint64_t, std::string>> users_;
};

}  // namespace

absl::Status ExportSession(Session& session, const Sender& sender) {
  Exporter exporter(sender);
  for (uint64_t handle : session.objects.executables()) {
    ASSIGN_OR_RETURN(const auto instantiation, session.objects.Get<Instantiation>(handle));
    RETURN_IF_ERROR(exporter.Add(*instantiation));
  }
  return exporter.Finish();
}

}  // namespace reprise
