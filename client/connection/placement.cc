#include "client/connection/placement.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <optional>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "client/connection/transport.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

// One daemon of several that is this slow counts as gone.
constexpr std::chrono::seconds kPlacementTimeout(5);

// The answers of several daemons.
template <typename Response>
struct Survey {
  // Asks them all at once.
  void Ask(std::span<const Target> targets, Response (Channel::*rpc)() const) {
    std::vector<std::future<Response>> pending;
    for (const Target& target : targets) {
      pending.push_back(std::async(std::launch::async, [&target, rpc] {
        return (Channel(target, kPlacementTimeout).*rpc)();
      }));
    }
    for (size_t k = 0; k < targets.size(); ++k) {
      try {
        answers.emplace_back(targets[k], pending[k].get());
      } catch (const Error& error) {
        failure = error;
      }
    }
  }

  void RequireAnAnswer() const {
    if (answers.empty()) throw Error(*failure);
  }

  std::vector<std::pair<Target, Response>> answers;
  std::optional<Error> failure;
};

Survey<v1::ListResponse> Lists(const std::vector<Target>& targets) {
  Survey<v1::ListResponse> lists;
  lists.Ask(targets, &Channel::List);
  lists.RequireAnAnswer();
  return lists;
}

std::optional<Target> Holder(const Survey<v1::ListResponse>& lists, const std::string& name) {
  for (const auto& [target, list] : lists.answers) {
    for (const auto& session : list.sessions()) {
      if (session.name() == name) return target;
    }
  }
  return std::nullopt;
}

// Two at random spread the load nearly as well as all, and clients that start together do not all
// pick the same one.
Target LessLoadedOfTwo(std::vector<Target> targets) {
  std::ranges::shuffle(targets, std::random_device());
  Survey<v1::GetStatusResponse> loads;
  for (std::span<const Target> rest = targets; loads.answers.size() < 2 && !rest.empty();) {
    const size_t count = std::min(2 - loads.answers.size(), rest.size());
    loads.Ask(rest.first(count), &Channel::GetStatus);
    rest = rest.subspan(count);
    if (std::erase_if(loads.answers, [](const auto& each) { return each.second.draining(); }) > 0)
      loads.failure = Error(Code::kUnavailable, "the daemons are shutting down", "DRAINING");
  }
  loads.RequireAnAnswer();
  const auto load = [](const auto& each) {
    return std::pair(each.second.running_replays(), each.second.sessions());
  };
  return std::ranges::min_element(loads.answers, {}, load)->first;
}

}  // namespace

Target Place(const Target& daemons, const v1::Open& open) {
  if (!open.name().empty() && !open.create()) return Find(daemons, open.name());
  std::vector<Target> targets = Resolve(daemons);
  if (targets.size() == 1) return targets[0];
  if (open.create()) {
    // It will refuse the name.
    if (const std::optional<Target> holder = Holder(Lists(targets), open.name())) return *holder;
  }
  return LessLoadedOfTwo(std::move(targets));
}

Target Find(const Target& daemons, const std::string& name) {
  const std::vector<Target> targets = Resolve(daemons);
  if (targets.size() == 1) return targets[0];
  const Survey<v1::ListResponse> lists = Lists(targets);
  if (const std::optional<Target> holder = Holder(lists, name)) return *holder;
  if (lists.failure) {
    Fail(Code::kUnavailable, "no daemon that answers has a session named \"", name, "\", and ",
         lists.failure->what());
  }
  return targets[0];  // It will say that there is none.
}

v1::ListResponse ListAll(const Target& daemons) {
  const std::vector<Target> targets = Resolve(daemons);
  if (targets.size() == 1) return Channel(targets[0]).List();
  const Survey<v1::ListResponse> lists = Lists(targets);
  v1::ListResponse all;
  for (const auto& [target, list] : lists.answers) all.MergeFrom(list);
  return all;
}

}  // namespace reprise::client
