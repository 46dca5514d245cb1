#include "server/compiler/check/nodes.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "absl/strings/substitute.h"
#include "server/base/suggest.h"
#include "server/compiler/check/aborts.h"
#include "server/compiler/check/compute.h"
#include "server/compiler/check/expressions/conversions.h"
#include "server/compiler/check/expressions/expressions.h"
#include "server/compiler/check/segments.h"
#include "server/compiler/check/statements.h"
#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

using NodeList = google::protobuf::RepeatedPtrField<v1::Node>;

// Where a node or a list is: for users, and as a field path.
struct Position {
  std::string path;
  std::string field;
};

absl::Status CheckLabel(std::string_view what, std::string_view label) {
  if (label.size() <= kMaxNameLength && !label.starts_with('#')) return absl::OkStatus();
  return Invalid("a ", what, "'s name has at most ", kMaxNameLength,
                 " characters, and does not start with #");
}

bool HoldsLoop(const Node& node) {
  const auto* branch = std::get_if<Branch>(&node.content);
  if (branch == nullptr) return std::holds_alternative<Loop>(node.content);
  return std::ranges::any_of(branch->then_nodes, HoldsLoop) ||
         std::ranges::any_of(branch->else_nodes, HoldsLoop);
}

class NodeChecker {
 public:
  NodeChecker(Scope& scope, const SourceMap& source, Library& library)
      : scope_(scope), source_(source), library_(library) {}

  // Enforces the limits, and declares each loop's name: converged() may come before the loop.
  absl::Status Survey(const NodeList& nodes, int depth) {
    if (depth > kMaxNesting && !nodes.empty())
      return Invalid("nodes are nested deeper than the limit of ", kMaxNesting);
    count_ += nodes.size();
    if (count_ > kMaxNodes) return Invalid("there are more nodes than the limit of ", kMaxNodes);
    for (const v1::Node& node : nodes) {
      if (node.has_branch()) {
        RETURN_IF_ERROR(Survey(node.branch().then_nodes(), depth + 1));
        RETURN_IF_ERROR(Survey(node.branch().else_nodes(), depth + 1));
      }
      if (!node.has_loop()) continue;
      if (!node.name().empty() &&
          !scope_.converged.emplace(node.name(), Hidden("converged", Type::kBool)).second) {
        return Invalid("two loops are named ", Quoted(node.name()));
      }
      RETURN_IF_ERROR(Survey(node.loop().restart(), depth + 1));
      RETURN_IF_ERROR(Survey(node.loop().nodes(), depth + 1));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Nodes> List(const NodeList& list, const Position& position) {
    Nodes nodes;
    std::map<std::string, int, std::less<>> named;
    for (const v1::Node& proto : list) {
      const int index = nodes.size();
      const std::string& name = proto.name();
      Node node;
      node.path = position.path + (name.empty() ? absl::StrCat(index) : name);
      node.key = name.empty() ? absl::StrCat("#", index - named.size()) : name;
      const Position here = {node.path, absl::StrCat(position.field, "[", index, "]")};
      scope_.MoveTo(Where(here, ""));
      Budget::Hold(2 * node.path.size());
      RETURN_IF_ERROR(CheckLabel("node", name));
      for (const auto& earlier : proto.after()) {
        const auto found = named.find(earlier);
        if (found == named.end()) {
          return Invalid("`after` names ", Quoted(earlier),
                         ", which is no earlier node of the same list",
                         DidYouMean(earlier, std::views::keys(named)));
        }
        node.after.push_back(found->second);
      }
      if (!name.empty() && !named.emplace(name, index).second)
        return Invalid("an earlier node of this list has the same name");
      RETURN_IF_ERROR(Content(proto, here, node));
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

 private:
  int Hidden(const char* name, Type type) {
    return scope_.Add({.name = name, .type = type, .hidden = true});
  }

  std::string Where(const Position& at, std::string_view field, size_t offset = 0) const {
    return absl::StrCat(source_.Locate(absl::StrCat(at.field, ".", field), offset), "node ",
                        Quoted(at.path));
  }

  absl::StatusOr<Syntax> Parse(const Position& at, std::string_view field, std::string_view text) {
    scope_.MoveTo(absl::StrCat(Where(at, field), ": ", field.substr(field.find('.') + 1), " ",
                               Excerpt(text)));
    return ParseExpression(text);
  }

  absl::StatusOr<ArrayPtr> Count(const Position& at, std::string_view field,
                                 std::string_view text) {
    ASSIGN_OR_RETURN(const Syntax syntax, Parse(at, field, text));
    return CheckInteger(scope_, syntax);
  }

  absl::StatusOr<ArrayPtr> Condition(const Position& at, std::string_view field,
                                     std::string_view text) {
    ASSIGN_OR_RETURN(const Syntax syntax, Parse(at, field, text));
    ASSIGN_OR_RETURN(const Operand value, CheckScalar(scope_, syntax));
    return TruthOf(scope_, value);
  }

  absl::Status Content(const v1::Node& proto, const Position& at, Node& node) {
    if (proto.kind_case() == v1::Node::KIND_NOT_SET)
      return Invalid("it has no kind, such as compute or loop");
    node.kind = v1::Node::descriptor()->FindFieldByNumber(proto.kind_case())->name();
    if (proto.has_compute()) {
      const std::string_view text = proto.compute();
      const auto where = [&](std::string_view part) {
        return Where(at, "compute", part.data() - text.data());
      };
      RETURN_IF_ERROR(CheckCompute(scope_, where, text, node));
      if (restarting_ && HoldsLoop(node))
        return Invalid("`restart` nodes cannot call a function that has a loop");
    } else if (proto.has_loop()) {
      ASSIGN_OR_RETURN(node.content, CheckLoop(proto, at));
    } else if (proto.has_branch()) {
      ASSIGN_OR_RETURN(node.content, CheckBranch(proto.branch(), at));
    } else if (proto.has_scan()) {
      ASSIGN_OR_RETURN(node.content, CheckScan(scope_, proto.scan()));
    } else if (proto.has_segmented_reduce()) {
      ASSIGN_OR_RETURN(node.content, CheckSegmentedReduce(scope_, proto.segmented_reduce()));
    } else if (!proto.has_empty() && !proto.has_barrier()) {
      ASSIGN_OR_RETURN(node.content, library_.CheckCall(scope_, proto));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Branch> CheckBranch(const v1::Branch& proto, const Position& at) {
    if (proto.condition().empty()) return Invalid("a branch needs a condition");
    Branch branch;
    ASSIGN_OR_RETURN(branch.condition, Condition(at, "branch.condition", proto.condition()));
    const size_t before = scope_.Checkpoint();
    ASSIGN_OR_RETURN(
        branch.then_nodes,
        List(proto.then_nodes(), {at.path + "/then/", at.field + ".branch.then_nodes"}));
    const std::set<int> in_then = scope_.Rollback(before);
    ASSIGN_OR_RETURN(
        branch.else_nodes,
        List(proto.else_nodes(), {at.path + "/else/", at.field + ".branch.else_nodes"}));
    for (int symbol : scope_.Rollback(before)) {
      if (in_then.contains(symbol)) scope_.MarkAssigned(symbol);
    }
    return branch;
  }

  absl::Status CheckBounds(const v1::Loop& proto, const Position& at, Loop& loop) {
    if (proto.max_iterations().empty()) return Invalid("a loop needs max_iterations");
    const bool has_minimum = !proto.min_iterations().empty();
    ASSIGN_OR_RETURN(loop.max_iterations, Count(at, "loop.max_iterations", proto.max_iterations()));
    loop.min_iterations = arrays::Integer(0);
    if (has_minimum) {
      ASSIGN_OR_RETURN(loop.min_iterations,
                       Count(at, "loop.min_iterations", proto.min_iterations()));
    }
    const std::string problem = has_minimum
                                    ? "min_iterations is $0, which is above max_iterations, $1"
                                    : "max_iterations is $1, which is negative";
    loop.bounds_site = scope_.NewSite(problem);
    const std::optional<int64_t> least = IntegerIn(*loop.min_iterations);
    const std::optional<int64_t> most = IntegerIn(*loop.max_iterations);
    if (least && most && *least > *most) return Invalid(absl::Substitute(problem, *least, *most));
    return absl::OkStatus();
  }

  absl::Status CheckMonitors(const v1::Loop& proto, const Position& at, Loop& loop) {
    if (proto.monitors_size() > kMaxMonitors)
      return Invalid("there are more monitors than the limit of ", kMaxMonitors);
    for (const v1::Monitor& monitor : proto.monitors()) {
      const std::string& name = monitor.name();
      ASSIGN_OR_RETURN(
          const Syntax syntax,
          Parse(at, absl::StrCat("loop.monitors[", loop.monitors.size(), "]"), monitor.value()));
      RETURN_IF_ERROR(CheckLabel("monitor", name));
      if (name.empty()) return Invalid("a monitor needs a name");
      if (std::ranges::count(loop.monitors, name, &Monitor::name) > 0)
        return Invalid("two monitors are named ", Quoted(name));
      if (monitor.has_every() && monitor.every() < 1) return Invalid("`every` must be 1 or more");
      ASSIGN_OR_RETURN(const Operand value, CheckScalar(scope_, syntax));
      loop.monitors.push_back(
          {name, arrays::Cast(value.value, Type::kF64), monitor.has_every() ? monitor.every() : 1});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Loop> CheckLoop(const v1::Node& node, const Position& at) {
    if (restarting_) return Invalid("`restart` nodes cannot hold a loop");
    const v1::Loop& proto = node.loop();
    Loop loop;
    loop.name = node.name().empty() ? at.path : node.name();
    loop.may_fail = proto.may_fail();
    loop.converged =
        node.name().empty() ? Hidden("converged", Type::kBool) : scope_.converged.at(loop.name);
    RETURN_IF_ERROR(CheckBounds(proto, at, loop));

    loop.iteration = Hidden("iteration", Type::kI64);
    const int outer = std::exchange(scope_.iteration, loop.iteration);
    restarting_ = true;
    ASSIGN_OR_RETURN(loop.restart,
                     List(proto.restart(), {at.path + "/restart/", at.field + ".loop.restart"}));
    restarting_ = false;
    const size_t before = scope_.Checkpoint();
    ASSIGN_OR_RETURN(loop.body, List(proto.nodes(), {at.path + "/", at.field + ".loop.nodes"}));
    if (IntegerIn(*loop.min_iterations).value_or(0) < 1) scope_.Rollback(before);
    scope_.watching = true;
    if (!proto.until().empty()) {
      ASSIGN_OR_RETURN(loop.until, Condition(at, "loop.until", proto.until()));
    }
    if (!proto.abort_if().empty()) {
      ASSIGN_OR_RETURN(const Syntax syntax, Parse(at, "loop.abort_if", proto.abort_if()));
      RETURN_IF_ERROR(CheckAbort(scope_, syntax, proto, loop));
    } else if (!proto.abort_message().empty()) {
      scope_.MoveTo(Where(at, "loop.abort_message[0]"));
      return Invalid("it has an abort_message, but no abort_if");
    }
    scope_.watching = false;
    RETURN_IF_ERROR(CheckMonitors(proto, at, loop));
    scope_.iteration = outer;
    return loop;
  }

  Scope& scope_;
  const SourceMap& source_;
  Library& library_;
  int64_t count_ = 0;
  bool restarting_ = false;  // within a loop's `restart` nodes
};

}  // namespace

absl::Status CheckNodes(Scope& scope, const v1::Graph& graph, const SourceMap& source,
                        Library& library) {
  NodeChecker checker(scope, source, library);
  scope.MoveTo(source.Locate("") + "the graph");
  RETURN_IF_ERROR(checker.Survey(graph.nodes(), 0));
  ASSIGN_OR_RETURN(scope.program.nodes, checker.List(graph.nodes(), {"", "nodes"}));
  return absl::OkStatus();
}

}  // namespace reprise
