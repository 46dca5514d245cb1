#include "server/compiler/lower/group_builder.h"

#include <algorithm>

namespace reprise {

void GroupBuilder::Add(const Node& node, std::vector<Member>& group) {
  Members before;
  for (int earlier : node.edges) {
    if (earlier >= first_) before |= through_[earlier - first_];
  }
  through_.push_back(before);
  if (!std::holds_alternative<LibraryCall>(node.content)) return;
  const int index = group.size();
  through_.back().set(index);
  ancestors_.push_back(before);
  Member& member = group.emplace_back(&node);
  Members direct = before;
  for (int k = index; k-- > 0;) {
    if (!direct[k]) continue;
    member.after.insert(member.after.begin(), k);
    direct &= ~ancestors_[k];
  }
  if (!member.call().needs_scratch) return;
  const auto done = std::ranges::find_if(last_users_, [&](int user) { return before[user]; });
  member.scratch = done - last_users_.begin();
  (done == last_users_.end() ? last_users_.emplace_back() : *done) = index;
}

}  // namespace reprise
