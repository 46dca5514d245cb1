#include "server/session/session.h"

namespace reprise {
namespace {

class Nobody : public EventSink {
  bool Send(const v1::Event&) override { return true; }
  bool ClientIsGone() const override { return false; }
};

// It fails only if the object is gone already.
void DestroyLeftover(Session& session, uint64_t handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock) {
  if (!session.worker) {
    session.objects.Destroy(handle).IgnoreError();
    return;
  }
  v1::Command command;
  command.mutable_destroy()->set_handle(handle);
  Nobody nobody;
  v1::Reply reply;
  session.worker->Run(
                    command, [] { return Demand::kWanted; }, *session.visits, nobody, reply)
      .IgnoreError();
}

}  // namespace

v1::ListResponse::NamedSession Session::Summary() {
  v1::ListResponse::NamedSession summary;
  if (worker) summary = worker->Summary();
  summary.set_replays(earlier_replays + (worker ? summary.replays() : replays.load()));
  if (worker) return summary;
  summary.set_device_bytes(queue->bytes_in_use());
  const absl::MutexLock held(graph_mutex);
  summary.set_graph(graph);
  return summary;
}

void Session::NoteNewestGraph() {
  const absl::MutexLock held(graph_mutex);
  graph = objects.NewestGraph();
}

void Session::Tidy() {
  while (!closed && leftovers.any()) {
    if (!lock.TryLock()) return;
    const CancellableMutex::Held held(lock);
    for (const uint64_t handle : leftovers.Take()) DestroyLeftover(*this, handle);
    NoteNewestGraph();
  }
  if (!closed) return;
  if (!lock.TryLock()) return;
  const CancellableMutex::Held held(lock);
  objects.Clear();
  quota_lease.reset();
}

}  // namespace reprise
