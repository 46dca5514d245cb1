#include "server/session/saved/shelf.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "proto/address.h"
#include "server/base/sha256.h"
#include "server/observe/log.h"
#include "server/session/connection.h"
#include "server/session/saved/records.h"

namespace reprise {
namespace {

constexpr int kSavedVersion = 1;
constexpr std::string_view kExtension = ".session";

// The daemon as its own client.
class OwnClient : public EventSink {
 public:
  OwnClient(const std::shared_ptr<Session>& session, bool has_lock, std::function<bool()> gone)
      : gone_(std::move(gone)), connection_("", session, *this, has_lock) {}

  absl::StatusOr<v1::Reply> Call(v1::Command& command) {
    command.set_sequence(++sequence_);
    command.set_wait(true);
    connection_.Handle(command);
    RETURN_IF_ERROR(failure_);
    RETURN_IF_ERROR(StatusOf(reply_.error()));
    return reply_;
  }

  bool Send(const v1::Event& event) override {
    if (event.has_reply()) reply_ = event.reply();
    if (!event.has_rebuild() || !failure_.ok()) return failure_.ok();
    failure_ = gone_() ? absl::DeadlineExceededError("there was no time left")
                       : file->Write(event.rebuild());
    return failure_.ok();
  }
  bool ClientIsGone() const override { return gone_(); }

  RecordFile* file = nullptr;  // takes what an Export gives

 private:
  const std::function<bool()> gone_;
  Connection connection_;
  uint64_t sequence_ = 0;
  v1::Reply reply_;
  absl::Status failure_;
};

// From the numbers of an Export to the handles that its commands have made.
void Translate(v1::Command& command, const std::vector<uint64_t>& handles) {
  const auto real = [&](uint64_t number) {
    return number - 1 < handles.size() ? handles[number - 1] : 0;
  };
  const auto bind = [&](v1::Arguments& arguments) {
    for (v1::Argument& argument : *arguments.mutable_values()) {
      if (argument.has_buffer()) argument.set_buffer(real(argument.buffer()));
    }
  };
  if (command.has_write()) command.mutable_write()->set_buffer(real(command.write().buffer()));
  if (command.has_seal_pattern())
    command.mutable_seal_pattern()->set_buffer(real(command.seal_pattern().buffer()));
  if (command.has_get_buffer())
    command.mutable_get_buffer()->set_executable(real(command.get_buffer().executable()));
  if (command.has_note_run())
    command.mutable_note_run()->set_executable(real(command.note_run().executable()));
  if (command.has_destroy())
    command.mutable_destroy()->set_handle(real(command.destroy().handle()));
  if (command.has_instantiate()) {
    command.mutable_instantiate()->set_graph(real(command.instantiate().graph()));
    bind(*command.mutable_instantiate()->mutable_arguments());
  }
  if (command.has_update()) {
    command.mutable_update()->set_executable(real(command.update().executable()));
    bind(*command.mutable_update()->mutable_arguments());
  }
}

absl::StatusOr<v1::SavedSession> ReadFirst(absl::StatusOr<RecordFile>& file) {
  RETURN_IF_ERROR(file.status());
  v1::SavedSession saved;
  RETURN_IF_ERROR(file->Read(saved));
  return saved;
}

}  // namespace

std::string Shelf::PathOf(const std::string& owner, const std::string& name) const {
  return absl::StrCat(folder_, "/", Sha256(absl::StrCat(owner.size(), " ", owner, name)),
                      kExtension);
}

bool Shelf::Has(const std::string& owner, const std::string& name) const {
  return exists() && access(PathOf(owner, name).c_str(), F_OK) == 0;
}

absl::StatusOr<v1::SavedSession> Shelf::Describe(const std::string& owner,
                                                 const std::string& name) const {
  absl::StatusOr<RecordFile> file = RecordFile::Open(PathOf(owner, name));
  return ReadFirst(file);
}

std::vector<v1::SavedSession> Shelf::List() const {
  std::vector<v1::SavedSession> all;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() != kExtension) continue;
    absl::StatusOr<RecordFile> file = RecordFile::Open(entry->path());
    if (absl::StatusOr<v1::SavedSession> saved = ReadFirst(file); saved.ok()) {
      all.push_back(*std::move(saved));
    } else {
      Log(Level::kError, "saved session unreadable",
          {{"file", entry->path().native()}, {"cause", saved.status().message()}});
    }
  }
  return all;
}

bool Shelf::Remove(const std::string& owner, const std::string& name) const {
  return exists() && unlink(PathOf(owner, name).c_str()) == 0;
}

absl::Status Shelf::Save(const std::shared_ptr<Session>& session,
                         const std::function<bool()>& late) const {
  RETURN_IF_ERROR(MakePrivateFolder(folder_));
  const std::string temporary = folder_ + "/saving";
  const absl::Cleanup remove = [&] { unlink(temporary.c_str()); };
  ASSIGN_OR_RETURN(RecordFile file, RecordFile::Create(temporary));
  v1::SavedSession saved;
  saved.set_version(kSavedVersion);
  saved.set_owner(session->owner);
  saved.set_name(session->name);
  saved.set_kernels(session->worker != nullptr);
  saved.set_graph(session->Summary().graph());
  saved.set_replays(session->Summary().replays());
  RETURN_IF_ERROR(file.Write(saved));
  OwnClient client(session, /*has_lock=*/true, late);
  client.file = &file;
  v1::Command command;
  command.mutable_export_session();
  RETURN_IF_ERROR(client.Call(command).status());
  RETURN_IF_ERROR(file.Write(v1::Command()));
  return file.Commit(PathOf(session->owner, session->name));
}

absl::Status Shelf::Load(const std::shared_ptr<Session>& session, EventSink& client) const {
  absl::StatusOr<RecordFile> file = RecordFile::Open(PathOf(session->owner, session->name));
  ASSIGN_OR_RETURN(const v1::SavedSession saved, ReadFirst(file));
  if (saved.version() > kSavedVersion)
    return absl::FailedPreconditionError("a later release has saved it");
  OwnClient own(session, /*has_lock=*/false, [&] { return client.ClientIsGone(); });
  std::vector<uint64_t> handles;
  for (v1::Command command;;) {
    RETURN_IF_ERROR(file->Read(command));
    if (command.kind_case() == v1::Command::KIND_NOT_SET) break;
    Translate(command, handles);
    ASSIGN_OR_RETURN(const v1::Reply reply, own.Call(command));
    if (const uint64_t made =
            reply.buffer().handle() | reply.graph().handle() | reply.executable().handle())
      handles.push_back(made);
  }
  session->earlier_replays = saved.replays();
  session->leftovers.Leave("", /*broke_off=*/false, /*made_the_session=*/true);
  return absl::OkStatus();
}

absl::Status MakePrivateFolder(const std::string& path) {
  std::filesystem::path folder;
  for (const std::filesystem::path& part : std::filesystem::path(path)) {
    folder /= part;
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
      return absl::ErrnoToStatus(errno, folder.native());
  }
  // A volume that Kubernetes mounts with an fsGroup opens all that is in it to that group.
  if (IsPrivateFolder(path) || (chmod(path.c_str(), 0700) == 0 && IsPrivateFolder(path)))
    return absl::OkStatus();
  return absl::PermissionDeniedError(path + " is not a folder of this user with mode 0700");
}

}  // namespace reprise
