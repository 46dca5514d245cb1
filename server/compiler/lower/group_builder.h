// Neighbouring library calls run as one group, with the edges that the graph has.
#pragma once

#include <bitset>
#include <vector>

#include "server/compiler/ir/element/control_flow.h"

namespace reprise {

// Collects the group of one basic block from consecutive nodes of a list.
class GroupBuilder {
 public:
  // `first` is the position in the list of the first node that will be added.
  explicit GroupBuilder(int first) : first_(first) {}

  // A library call becomes a member. An `empty` or a `barrier` only passes edges on.
  void Add(const Node& node, std::vector<Member>& group);

 private:
  using Members = std::bitset<kMostInGroup>;

  int first_;
  std::vector<Members> through_;    // by node: the members that are done once it is
  std::vector<Members> ancestors_;  // by member
  std::vector<int> last_users_;     // by scratch number
};

}  // namespace reprise
