#include "server/session/state_commands.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "server/base/suggest.h"
#include "server/runtime/state/checkpoint.h"
#include "server/session/graph_commands.h"

namespace reprise {
namespace {

constexpr int kMostSnapshotNames = 1024;

absl::Status NothingRestored() {
  return absl::FailedPreconditionError(
      "the executable is not being restored, or another client has used it meanwhile");
}

// A buffer that the graph writes may hold what the run began with, what a replay of that run has
// left there or was resumed with, or what the checkpoint has. Returns those that need the excuse.
Digests ExcuseProgress(const Instantiation& instantiation, const Restoration& restoration,
                       Digests& now) {
  const Program& program = instantiation.executable.program();
  const auto& saved = restoration.header().arguments();
  const auto& resumed_with = restoration.header().resumed_with();
  const std::optional<Origin>& origin = instantiation.origin;
  Digests excused;
  for (const auto& [name, bound] : instantiation.executable.binding().buffers) {
    const int id = program.inputs.at(name);
    // A set-up runs again, and must see what it saw then.
    const auto reads_it = [&](const SetUp& set_up) {
      return set_up.matrix == id || set_up.dense == id;
    };
    if (!now.contains(name) || !saved.contains(name) || now.at(name) == saved.at(name) ||
        !program.symbols[id].written || std::ranges::any_of(program.set_ups, reads_it))
      continue;
    std::string& digest = now.at(name);
    const auto is_it = [&](uint32_t crc) { return digest.ends_with(ValuesDigest(crc)); };
    if ((origin && origin->HasLeft(name, bound.buffer) &&
         origin->arguments.at(name) == saved.at(name)) ||
        (resumed_with.contains(name) && resumed_with.at(name) == digest) ||
        std::ranges::any_of(restoration.CrcsFor(*bound.buffer), is_it))
      excused[name] = std::exchange(digest, saved.at(name));
  }
  return excused;
}

}  // namespace

absl::Status CheckSnapshotNames(const google::protobuf::RepeatedPtrField<std::string>& names) {
  if (names.empty() || names.size() > kMostSnapshotNames)
    return Invalid("a snapshot has from 1 to ", kMostSnapshotNames, " names, not ", names.size());
  return absl::OkStatus();
}

absl::Status SendSnapshot(const Sender& sender, const StateMap& map, const Pause& pause,
                          const google::protobuf::RepeatedPtrField<std::string>& names,
                          int occurrence, bool shared) {
  ASSIGN_OR_RETURN(const DeviceState state, pause.state());
  std::vector<DeviceArray> arrays;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const Held held, map.Find(pause.loop, name));
    arrays.push_back(state.Locate(held));
  }
  v1::Parcel parcel;
  parcel.set_loop(state.plan().loops[pause.loop].source->name);
  parcel.set_occurrence(occurrence);
  for (int loop : map.Nest(pause.loop)) {
    const int64_t iteration = state.IntegerIn(state.plan().loops[loop].source->iteration);
    loop == pause.loop ? parcel.set_iteration(iteration) : parcel.add_outer_iterations(iteration);
  }
  return sender.SendParcel(std::move(parcel), arrays, shared);
}

absl::Status Peek(Session& session, const v1::Peek& command, const Sender& sender) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  RETURN_IF_ERROR(CheckSnapshotNames(command.names()));
  if (session.running == instantiation.get()) {
    ASSIGN_OR_RETURN(const StateMap* map, StateMapOf(session, *instantiation));
    return SendSnapshot(sender, *map, *session.pause, command.names(), 1, command.shared());
  }
  const Executable& executable = instantiation->executable;
  const Program& program = executable.program();
  std::vector<DeviceArray> arrays;
  v1::Parcel parcel;
  parcel.set_interrupted(executable.interrupted());
  for (const std::string& name : command.names()) {
    const auto found = executable.binding().buffers.find(name);
    if (found == executable.binding().buffers.end() ||
        program.symbols[program.inputs.at(name)].set_up) {
      return absl::NotFoundError(
          absl::StrCat("the graph has no buffer ", Quoted(name),
                       DidYouMean(name, std::views::keys(executable.binding().buffers))));
    }
    arrays.push_back(ArrayOf(name, *found->second.buffer));
    if (executable.unreturned() && program.symbols[program.inputs.at(name)].hidden)
      parcel.set_interrupted(true);
  }
  return sender.SendParcel(std::move(parcel), arrays, command.shared());
}

Digests GraphDigestsOf(const Instantiation& instantiation) {
  v1::LoadGraph command;
  return command.ParseFromString(instantiation.graph->command) ? DigestsOf(command.graph())
                                                               : Digests();
}

void NoteVersions(Instantiation& instantiation) {
  for (const auto& [name, bound] : instantiation.executable.binding().buffers)
    instantiation.origin->versions[name] = {bound.buffer, bound.buffer->version()};
}

absl::Status NoteRun(Session& session, const v1::NoteRun& command) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  constexpr size_t kLongestDigest = 256;
  Origin origin;
  for (const auto& [name, digest] : command.buffers()) {
    if (instantiation->executable.binding().buffers.contains(name))
      origin.arguments[name] = digest.substr(0, kLongestDigest);
  }
  instantiation->origin = std::move(origin);
  NoteVersions(*instantiation);
  return absl::OkStatus();
}

absl::Status Restore(Session& session, const v1::Restore& command) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  instantiation->restoration.reset();
  ASSIGN_OR_RETURN(const v1::Checkpoint header, ParseCheckpoint(command.header()));
  RETURN_IF_ERROR(RequireSameGraph(header, GraphDigestsOf(*instantiation)));
  RETURN_IF_ERROR(RenewSetUps(session, *instantiation));
  const Executable& executable = instantiation->executable;
  ASSIGN_OR_RETURN(const StateMap* map, StateMapOf(session, *instantiation));
  ASSIGN_OR_RETURN(Digests arguments,
                   DigestsOf(*session.queue, executable.program(), executable.binding()));
  RETURN_IF_ERROR(RequireSameArguments(header, arguments, /*values_too=*/false));
  ASSIGN_OR_RETURN(Restoration restoration,
                   Restoration::Begin(*map, executable.laid_out(), executable.binding(), header,
                                      command.arrays()));
  instantiation->resumed_with = ExcuseProgress(*instantiation, restoration, arguments);
  RETURN_IF_ERROR(RequireSameArguments(header, arguments, /*values_too=*/true));
  instantiation->restoration = std::move(restoration);
  return absl::OkStatus();
}

absl::Status WriteRestored(Session& session, const v1::Write& command,
                           std::span<const std::byte> data) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  std::optional<Restoration>& restoration = instantiation->restoration;
  if (!restoration) return NothingRestored();
  const bool had_started = restoration->started();
  const absl::Status status =
      restoration->Write(*session.queue, command.array(), command.offset(), data);
  if (restoration->started() && !had_started) {
    instantiation->executable.MarkInterrupted();
    // So it can be tried again.
    const auto& arguments = restoration->header().arguments();
    instantiation->origin = {{arguments.begin(), arguments.end()}};
    NoteVersions(*instantiation);
  }
  if (!status.ok()) restoration.reset();
  return status;
}

absl::Status ResumeFromRestored(Instantiation& instantiation, ReplayStart& start,
                                v1::Checkpoint& next) {
  std::optional<Restoration> restoration = std::exchange(instantiation.restoration, std::nullopt);
  if (!restoration) return NothingRestored();
  const v1::Checkpoint& header = restoration->header();
  next.set_streamed_values(std::clamp<int64_t>(header.streamed_values(), 0, INT64_MAX / 2));
  next.mutable_resumed_with()->insert(instantiation.resumed_with.begin(),
                                      instantiation.resumed_with.end());
  if (header.has_result()) start.result = header.result();
  Origin origin = {{header.arguments().begin(), header.arguments().end()}};
  ASSIGN_OR_RETURN(start.words, std::move(*restoration).Finish());
  instantiation.origin = std::move(origin);
  return absl::OkStatus();
}

}  // namespace reprise
