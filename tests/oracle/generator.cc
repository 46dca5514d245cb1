#include "tests/oracle/generator.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/oracle/build.h"
#include "tests/oracle/draft.h"
#include "tests/oracle/expression_maker.h"
#include "tests/oracle/loop_maker.h"
#include "tests/oracle/node_maker.h"
#include "tests/oracle/random.h"
#include "tests/oracle/statement_maker.h"
#include "tests/oracle/walk.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;
using Nodes = std::vector<Node>;

bool Varies(const Array& array) {
  return std::ranges::adjacent_find(array.values, std::not_equal_to()) != array.values.end();
}

class Generator {
 public:
  // That percentage of the proposals comes from a NodeMaker.
  Generator(uint64_t seed, int percent_nodes)
      : random_(seed), draft_(seed), program_(draft_.program()), percent_nodes_(percent_nodes) {}

  Program Short() {
    DeclareInputs();
    Nodes& nodes = program_.nodes;
    for (int i = 0; i < 4; ++i) {
      AddCompute(nodes, 1);
      draft_.Settle();
    }
    if (random_.Percent(25)) AddBranch(nodes, /*may_nest=*/false);
    draft_.Settle();
    AddLoop(nodes, /*may_nest=*/false);
    draft_.Settle();
    AddCompute(nodes, 2);
    CloseScope(nodes, /*first_id=*/0);
    return program_;
  }

  Program Long() {
    DeclareInputs();
    Nodes& nodes = program_.nodes;
    for (int part = 0; part < 2; ++part) {
      for (int i = 0; i < 2; ++i) {
        AddCompute(nodes, random_.Between(2, 4));
        draft_.Settle();
      }
      if (part == 1) AddBranch(nodes, /*may_nest=*/true);
      draft_.Settle();
      // Only the last loop may end the replay, or much of the program would never run.
      may_stop_ = part == 1;
      AddLoop(nodes, /*may_nest=*/true);
      draft_.Settle();
    }
    AddCompute(nodes, 2);
    Node& last = Open(nodes, Node::Kind::kCompute);
    for (int i = 0; i < 2; ++i) Append(last, [&] { return std::vector{Statements().Rounded()}; });
    ObserveTemporaries(last, /*first_id=*/0);
    if (last.statements.empty()) nodes.pop_back();
    return program_;
  }

 private:
  ExpressionMaker Expressions() { return {random_, scope_}; }
  StatementMaker Statements() { return {random_, program_, scope_, unread_}; }

  void DeclareInputs() {
    const auto declare = [&](Role role, Type type, const Shape& shape) {
      scope_.variables.push_back(Declare(program_, role, type, shape));
    };
    const auto real = [&] { return random_.OneOf({Type::kF64, Type::kF32}); };
    const auto whole = [&] {
      return random_.OneOf({Type::kI32, Type::kI64, Type::kU32, Type::kU64, Type::kU8});
    };
    const Axis n = Axis::kN, m = Axis::kM, k = Axis::kK;
    for (Type type : {real(), whole(), whole()}) declare(Role::kExtreme, type, {n});
    declare(Role::kSparse, real(), {n, n});
    declare(Role::kSparse, random_.Percent(70) ? real() : Type::kI32, {k, n});
    declare(Role::kBuffer, real(), random_.OneOf({Shape{m, k, k}, Shape{k, m}, Shape{k, k, m}}));
    declare(Role::kBuffer, real(), {m, n});
    for (const Shape& shape :
         std::vector<Shape>{{}, {}, {m}, {k}, {Axis::kPadded}, {k, k}, {n, m}, {n}, {n}}) {
      declare(Role::kBuffer, whole(), shape);
      declare(Role::kBuffer, real(), shape);
    }
  }

  // None begins another, since tests look for them in messages.
  std::string NewName() { return "node" + std::to_string(++names_) + "_"; }

  Node& Open(Nodes& nodes, Node::Kind kind) {
    Node node;
    node.kind = kind;
    node.name = NewName();
    if (!nodes.empty() && random_.Percent(20)) node.after = {random_.OneOf(nodes).name};
    return nodes.emplace_back(node);
  }

  void NoteWrite(const Expr& array) {
    const Variable& target = program_.variables[array->id];
    if (target.role == Role::kOutput || target.role == Role::kRounded) return;
    unread_.insert(target.id);
    std::erase_if(scope_.variables, [&](const Variable& v) { return v.id == target.id; });
    scope_.variables.push_back(target);
  }

  void Note(const Statement& statement) {
    ForEachStatement(statement, [&](const Statement& s) {
      if (!s.value) return;
      ForEachPart(s.value, [&](const Expression& e) {
        if (e.kind == Expression::Kind::kRead) unread_.erase(e.id);
      });
    });
    for (const Expr& target : TargetsOf(statement)) NoteWrite(target);
  }

  void Note(const Node& node) {
    for (const Statement& statement : node.statements) Note(statement);
    if (node.kind == Node::Kind::kCompute) return;
    if (node.combine.input) unread_.erase(node.combine.input->id);
    for (const Expr& target : TargetsOf(node)) NoteWrite(target);
  }

  // Whether the node ran at some size, and left none of those arrays with one value throughout.
  bool IsLively(const Draft::Runs& runs, const Node& node, const std::vector<Expr>& targets) const {
    return std::ranges::any_of(runs, [&](const Interpreter& run) {
      return run.reached(node) && std::ranges::all_of(targets, [&](const Expr& array) {
               const Variable& target = program_.variables[array->id];
               return target.shape.empty() || Varies(run.contents(target));
             });
    });
  }

  bool Append(Node& node, const std::function<std::vector<Statement>()>& propose,
              bool lively = false) {
    std::vector<Statement> added;
    const auto edit = [&] {
      added = propose();
      node.statements.insert(node.statements.end(), added.begin(), added.end());
    };
    const auto wanted = [&](const Draft::Runs& runs) {
      return !lively || IsLively(runs, node, TargetsOf(Node{.statements = added}));
    };
    if (!draft_.Try(node, edit, wanted)) return false;
    for (const Statement& statement : added) Note(statement);
    return true;
  }

  void AddFromNodeMaker(Nodes& nodes) {
    const NodeMaker::Form form =
        NodeMaker::AnyForm(random_, scope_.loop_depth == 0 || loops_may_sort_);
    const size_t first = nodes.size();
    const auto edit = [&] {
      for (Node& node : NodeMaker(random_, program_, scope_).Any(form)) {
        node.name = NewName();
        nodes.push_back(std::move(node));
      }
    };
    const auto lively = [&](const Draft::Runs& runs) {
      return IsLively(runs, nodes.back(), TargetsOf(nodes.back()));
    };
    draft_.Try(nodes, edit, lively);
    for (size_t i = first; i < nodes.size(); ++i) Note(nodes[i]);
  }

  // Temporaries cannot be read back, so those that nothing has read are stored.
  void ObserveTemporaries(Node& node, int first_id) {
    for (const Variable& v : std::vector(scope_.variables)) {
      if (v.role != Role::kTemporary || v.id < first_id || !unread_.contains(v.id)) continue;
      Append(node, [&] { return std::vector{Observe(program_, scope_, Read(v))}; });
    }
  }

  void CloseScope(Nodes& nodes, int first_id) {
    ObserveTemporaries(Open(nodes, Node::Kind::kCompute), first_id);
    if (nodes.back().statements.empty()) nodes.pop_back();
    std::erase_if(scope_.variables, [&](const Variable& v) { return v.id >= first_id; });
  }

  void AddCompute(Nodes& nodes, int64_t proposals) {
    if (!nodes.empty() && random_.Percent(25)) {
      Open(nodes, random_.OneOf({Node::Kind::kEmpty, Node::Kind::kBarrier}));
    }
    while (proposals > 0) {
      int64_t statements = 0;
      while (statements < proposals && !random_.Percent(percent_nodes_)) ++statements;
      if (statements > 0) AddStatements(nodes, statements);
      if (statements < proposals) AddFromNodeMaker(nodes);
      proposals -= statements + 1;
    }
    if (random_.Percent(15)) AddTrap(nodes);
  }

  void AddStatements(Nodes& nodes, int64_t proposals) {
    Node& node = Open(nodes, Node::Kind::kCompute);
    for (; proposals > 0; --proposals) {
      const int form = random_.Between(0, StatementMaker::kForms - 1);
      Append(node, [&] { return Statements().Any(form); }, /*lively=*/true);
    }
    if (node.statements.empty()) nodes.pop_back();
  }

  void AddTrap(Nodes& nodes) {
    Node& node = Open(nodes, Node::Kind::kCompute);
    program_.traps +=
        Append(node, [&] { return std::vector{Statements().Trap(program_.traps + 1)}; });
    if (node.statements.empty()) nodes.pop_back();
  }

  void AddBranch(Nodes& nodes, bool may_nest) {
    Node& branch = Open(nodes, Node::Kind::kBranch);
    // A node on each side shows whether the condition goes both ways.
    Open(branch.nodes, Node::Kind::kCompute);
    Open(branch.else_nodes, Node::Kind::kCompute);
    const auto edit = [&] {
      const int form = random_.Between(0, 5);
      branch.condition = Expressions().Condition({}, 2);
      if (form == 0) branch.condition = Converged(random_.OneOf(scope_.finished_loops));
      if (form == 1) branch.condition = Expressions().Number(Family::kInteger, {}, 1) % Integer(2);
      if (form == 2) branch.condition = Get(Parameter::kN);
    };
    const auto both_ways = [&](const Draft::Runs& runs) {
      const auto taken = [&](const Nodes& side) {
        return std::ranges::any_of(runs,
                                   [&](const Interpreter& run) { return run.reached(side[0]); });
      };
      return taken(branch.nodes) && taken(branch.else_nodes);
    };
    if (!draft_.Try(branch, edit, both_ways)) return nodes.pop_back();
    branch.nodes.clear();
    branch.else_nodes.clear();

    const int first_id = static_cast<int>(program_.variables.size());
    AddCompute(branch.nodes, 3);
    if (may_nest && random_.Percent(30)) AddLoop(branch.nodes, /*may_nest=*/false);
    CloseScope(branch.nodes, first_id);
    if (random_.Percent(70)) AddCompute(branch.else_nodes, 2);
    CloseScope(branch.else_nodes, first_id);
    if (random_.Percent(50)) AssignOnBothSides(branch);
    if (branch.nodes.empty() && branch.else_nodes.empty()) nodes.pop_back();
  }

  // Such a temporary can be read after the branch.
  void AssignOnBothSides(Node& branch) {
    const auto edit = [&] {
      const Shape shape = random_.OneOf({Shape{}, Shape{Axis::kN}});
      const Variable t = Declare(program_, Role::kTemporary, Type::kF64, shape);
      for (Nodes* side : {&branch.nodes, &branch.else_nodes}) {
        const Type type = side == &branch.nodes ? Type::kF32 : Type::kF64;
        const Expr value = Cast(type, Expressions().Number(Family::kFloat, shape, 1));
        Open(*side, Node::Kind::kCompute).statements = {Assign(Read(t), value)};
      }
    };
    if (!draft_.Try(branch, edit)) return;
    scope_.variables.push_back(program_.variables.back());
    unread_.insert(program_.variables.back().id);
  }

  void AddLoop(Nodes& nodes, bool may_nest) {
    Node& loop = Open(nodes, Node::Kind::kLoop);
    if (!AddBounds(loop, draft_, random_, scope_)) return nodes.pop_back();

    const int first_id = static_cast<int>(program_.variables.size());
    ++scope_.loop_depth;
    AddCompute(loop.nodes, random_.Between(2, 4));
    if (may_nest && random_.Percent(50)) AddLoop(loop.nodes, /*may_nest=*/false);
    if (random_.Percent(35)) AddBranch(loop.nodes, may_nest);
    AddCompute(loop.nodes, random_.Between(1, 2));
    const Expr& least = loop.min_iterations;
    if (!least || least->kind != Expression::Kind::kLiteral) CloseScope(loop.nodes, first_id);
    AddChecks(loop, draft_, random_, scope_, /*may_stop=*/may_stop_ && random_.Percent(50));
    --scope_.loop_depth;
    if (loop.nodes.empty()) return nodes.pop_back();
    scope_.finished_loops.push_back(loop.name);
  }

  Random random_;
  Draft draft_;
  Program& program_;
  const int percent_nodes_;
  // Such a loop cannot be resident.
  const bool loops_may_sort_ = random_.Percent(50);
  Scope scope_;
  std::set<int> unread_;
  int names_ = 0;
  bool may_stop_ = false;
};

}  // namespace

Program Generate(uint64_t seed) { return Generator(seed, /*percent_nodes=*/20).Long(); }

Program GenerateShort(uint64_t seed) { return Generator(seed, /*percent_nodes=*/85).Short(); }

}  // namespace reprise::oracle
