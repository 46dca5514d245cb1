#include "server/compiler/ir/array/topology.h"

#include <algorithm>
#include <map>
#include <vector>

#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

template <typename... Pieces>
absl::Status Refuse(const Node& node, const Pieces&... pieces) {
  return absl::FailedPreconditionError(
      absl::StrCat("update refused: node ", Quoted(node.path), pieces...));
}

bool Precedes(const Nodes& nodes, int earlier, int later) {
  std::vector<int> open = {later};
  std::vector<bool> seen(nodes.size());
  Budget::Spend(nodes.size() / 256);
  while (!open.empty()) {
    const Node& node = nodes[open.back()];
    Budget::Spend(1 + node.edges.size());
    open.pop_back();
    for (int k : node.edges) {
      if (k == earlier) return true;
      if (k > earlier && !seen[k]) open.push_back(k);
      seen[k] = true;
    }
  }
  return false;
}

// The position in `other` of each node of `nodes`.
absl::StatusOr<std::vector<int>> Match(const Nodes& nodes, const Nodes& other,
                                       std::string_view only_in) {
  std::map<std::string_view, int> positions;
  for (const Node& node : other) positions.emplace(node.key, positions.size());
  std::vector<int> matches;
  for (const Node& node : nodes) {
    const auto found = positions.find(node.key);
    if (found == positions.end()) return Refuse(node, " is", only_in);
    matches.push_back(found->second);
  }
  return matches;
}

// Two orders are the same if each one's edges hold in the other.
absl::Status RequireEdges(const Nodes& nodes, const Nodes& other, const std::vector<int>& matches,
                          std::string_view only_in) {
  for (size_t k = 0; k < nodes.size(); ++k) {
    for (int earlier : nodes[k].edges) {
      if (!std::ranges::binary_search(other[matches[k]].edges, matches[earlier]) &&
          !Precedes(other, matches[earlier], matches[k])) {
        return Refuse(nodes[k], " depends on ", Quoted(nodes[earlier].path), only_in);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Compare(const Nodes& running, const Nodes& next) {
  constexpr std::string_view kOnlyNew = " in the new graph but not in the running one";
  constexpr std::string_view kOnlyRunning = " in the running graph but not in the new one";
  ASSIGN_OR_RETURN(const std::vector<int> in_running, Match(next, running, kOnlyNew));
  ASSIGN_OR_RETURN(const std::vector<int> in_next, Match(running, next, kOnlyRunning));
  for (size_t k = 0; k < next.size(); ++k) {
    const Node& before = running[in_running[k]];
    if (before.kind != next[k].kind) {
      return Refuse(next[k], " is of kind ", next[k].kind, " in the new graph but ", before.kind,
                    " in the running one");
    }
    if (const auto* loop = std::get_if<Loop>(&next[k].content)) {
      RETURN_IF_ERROR(Compare(std::get<Loop>(before.content).restart, loop->restart));
      RETURN_IF_ERROR(Compare(std::get<Loop>(before.content).body, loop->body));
    } else if (const auto* branch = std::get_if<Branch>(&next[k].content);
               branch != nullptr && before.kind == "branch") {
      RETURN_IF_ERROR(Compare(std::get<Branch>(before.content).then_nodes, branch->then_nodes));
      RETURN_IF_ERROR(Compare(std::get<Branch>(before.content).else_nodes, branch->else_nodes));
    }
  }
  RETURN_IF_ERROR(RequireEdges(next, running, in_running, kOnlyNew));
  return RequireEdges(running, next, in_next, kOnlyRunning);
}

}  // namespace

absl::Status RequireSameTopology(const Program& running, const Program& next) {
  return Compare(running.nodes, next.nodes);
}

}  // namespace reprise
