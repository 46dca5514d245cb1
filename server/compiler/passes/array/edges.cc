#include "server/compiler/passes/array/edges.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace reprise {
namespace {

// The symbols that nodes use; a sparse matrix's parts count as the matrix.
struct Footprint {
  std::set<int> reads;
  std::set<int> writes;
  bool has_loop = false;
};

int OwnerOf(const Program& program, int symbol) {
  const int matrix = program.symbols[symbol].matrix;
  return matrix == kNone ? symbol : matrix;
}

void AddReads(const Program& program, const ArrayPtr& array, Footprint& footprint) {
  Visit(array, [&](const Array& part) {
    if (const auto* contents = part.As<op::Contents>())
      footprint.reads.insert(OwnerOf(program, contents->symbol));
    if (const auto* matrix = part.As<op::Matrix>()) footprint.reads.insert(matrix->symbol);
  });
}

// Among the orders that the edges allow, the one that always takes the ready node with the least
// key: unnamed ones first, as listed, then the others by name. But library calls stay together,
// to run as one group: after one, a named one that is ready comes before any other kind of node.
void SortCanonically(Nodes& nodes) {
  using Entry = std::tuple<bool, std::string, int>;
  std::set<Entry> ready;
  std::set<Entry> joining;  // those of them that may be taken early
  const auto in_groups = [&](int k) {
    return std::holds_alternative<LibraryCall>(nodes[k].content) ||
           std::holds_alternative<Marker>(nodes[k].content);
  };
  const auto release = [&](int k) {
    const bool named = !nodes[k].key.starts_with('#');
    ready.emplace(named, named ? nodes[k].key : "", k);
    if (named && in_groups(k)) joining.emplace(named, nodes[k].key, k);
  };
  std::vector<std::vector<int>> successors(nodes.size());
  std::vector<size_t> waiting(nodes.size());
  for (size_t k = 0; k < nodes.size(); ++k) {
    for (int earlier : nodes[k].edges) successors[earlier].push_back(k);
    waiting[k] = nodes[k].edges.size();
    if (waiting[k] == 0) release(k);
  }
  Nodes sorted;
  std::vector<int> position(nodes.size());
  for (bool grouping = false; !ready.empty();) {
    Entry next = *ready.begin();
    if (grouping && !in_groups(std::get<int>(next)) && !joining.empty()) next = *joining.begin();
    ready.erase(next);
    joining.erase(next);
    const int k = std::get<int>(next);
    grouping = in_groups(k) && (grouping || std::holds_alternative<LibraryCall>(nodes[k].content));
    position[k] = sorted.size();
    Node& node = sorted.emplace_back(std::move(nodes[k]));
    for (std::vector<int>* list : {&node.edges, &node.after}) {
      for (int& earlier : *list) earlier = position[earlier];
      std::ranges::sort(*list);
    }
    for (int later : successors[k]) {
      if (--waiting[later] == 0) release(later);
    }
  }
  nodes = std::move(sorted);
}

void Connect(Program& program, Nodes& nodes, Footprint& all);

Footprint FootprintOf(Program& program, Node& node) {
  Footprint footprint;
  if (const auto* compute = std::get_if<Compute>(&node.content)) {
    for (const Statement& statement : compute->statements) {
      VisitArrays(statement,
                  [&](const ArrayPtr& array, bool) { AddReads(program, array, footprint); });
      for (int symbol : WrittenBy(statement)) footprint.writes.insert(OwnerOf(program, symbol));
    }
  } else if (const auto* call = std::get_if<LibraryCall>(&node.content)) {
    for (int symbol : call->reads) footprint.reads.insert(OwnerOf(program, symbol));
    for (int symbol : call->writes) footprint.writes.insert(OwnerOf(program, symbol));
  } else if (auto* branch = std::get_if<Branch>(&node.content)) {
    AddReads(program, branch->condition, footprint);
    Connect(program, branch->then_nodes, footprint);
    Connect(program, branch->else_nodes, footprint);
  } else if (auto* loop = std::get_if<Loop>(&node.content)) {
    Connect(program, loop->restart, footprint);
    Connect(program, loop->body, footprint);
    footprint.has_loop = true;
  }
  return footprint;
}

void Connect(Program& program, Nodes& nodes, Footprint& all) {
  struct Users {
    int writer = kNone;
    std::vector<int> readers;
  };
  std::map<int, Users> users;
  int wall = kNone;
  for (int k = 0; k < std::ssize(nodes); ++k) {
    Node& node = nodes[k];
    Footprint footprint = FootprintOf(program, node);
    node.wall = footprint.has_loop || node.kind == "barrier";
    std::set<int> edges(node.after.begin(), node.after.end());
    edges.insert(wall);
    if (node.wall) {
      for (int earlier = wall + 1; earlier < k; ++earlier) edges.insert(earlier);
      wall = k;
    }
    for (int symbol : footprint.reads) {
      edges.insert(users[symbol].writer);
      users[symbol].readers.push_back(k);
    }
    for (int symbol : footprint.writes) {
      edges.insert(users[symbol].writer);
      edges.insert(users[symbol].readers.begin(), users[symbol].readers.end());
      users[symbol] = {k, {}};
      program.symbols[symbol].written = true;
    }
    edges.erase(kNone);
    edges.erase(k);
    node.edges.assign(edges.begin(), edges.end());
    all.reads.merge(footprint.reads);
    all.writes.merge(footprint.writes);
    all.has_loop |= footprint.has_loop;
  }
  SortCanonically(nodes);
}

}  // namespace

void InferEdges(Program& program) {
  Footprint all;
  Connect(program, program.nodes, all);
}

}  // namespace reprise
