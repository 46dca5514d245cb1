#include "server/worker/pool.h"

#include "server/session/errors.h"

namespace reprise {
namespace {

// Each process has a range of handles to itself, so another session's handle is never a valid one.
constexpr int kHandleBits = 40;

}  // namespace

absl::StatusOr<std::unique_ptr<Worker>> WorkerPool::Start(EventSink& client) {
  if (!possible_.ok()) return Because("KERNELS_NOT_POSSIBLE", possible_);
  ASSIGN_OR_RETURN(Quota::Lease lease, processes_.Take());
  ASSIGN_OR_RETURN(std::shared_ptr<const int> account, ledger_.OpenAccount());
  ASSIGN_OR_RETURN(auto ends, Link::Create(ledger_));
  ends.first.board().account = *account;
  ends.first.board().last_handle = ++started_ << kHandleBits;
  auto worker = std::make_unique<Relay>(arguments_, std::move(ends.first), ends.second, watchdog_,
                                        counts_, std::move(lease), std::move(account));

  v1::Command open;
  open.mutable_open();
  v1::Reply reply;
  const auto demand = [&] { return client.ClientIsGone() ? Demand::kUnwanted : Demand::kWanted; };
  Visits none;
  RETURN_IF_ERROR(Within("cannot start a worker", worker->Run(open, demand, none, client, reply)));
  return worker;
}

}  // namespace reprise
