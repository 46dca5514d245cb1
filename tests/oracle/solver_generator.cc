#include "tests/oracle/solver_generator.h"

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tests/oracle/build.h"
#include "tests/oracle/draft.h"
#include "tests/oracle/idiom_maker.h"
#include "tests/oracle/loop_maker.h"
#include "tests/oracle/node_maker.h"
#include "tests/oracle/statement_maker.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;
using Nodes = std::vector<Node>;

class SolverGenerator {
 public:
  explicit SolverGenerator(uint64_t seed)
      : random_(seed), draft_(seed), program_(draft_.program()) {}

  Program Generate() {
    Nodes& nodes = program_.nodes;
    DeclareWorkspace(Open(nodes, Node::Kind::kCompute));
    for (const bool last : {false, true}) {
      draft_.Settle();
      AddLoop(nodes, /*may_stop=*/last && random_.Percent(30));
      draft_.Settle();
      if (random_.Percent(30)) AddIdiom(nodes, IdiomMaker::kForms);
    }
    // The other temporaries are dead after their last use.
    for (const Variable& v : scope_.variables) {
      if (v.role != Role::kTemporary || random_.Percent(30)) continue;
      AddCompute(nodes, [&] {
        return std::vector{
            Assign(Read(Declare(program_, Role::kOutput, v.type, v.shape)), Read(v))};
      });
    }
    return program_;
  }

 private:
  void DeclareWorkspace(Node& start) {
    const Type type = random_.OneOf({Type::kF64, Type::kF64, Type::kF64, Type::kF32, Type::kI64});
    const auto declare = [&](Role role, Type element, const Shape& shape) {
      return scope_.variables.emplace_back(Declare(program_, role, element, shape));
    };
    const auto copy = [&](const Variable& from) {
      Variable to = declare(Role::kTemporary, type, from.shape);
      start.statements.push_back(Assign(Read(to), Read(from)));
      return to;
    };
    const Axis n = Axis::kN;
    space_.square = declare(Role::kSparse, type, {n, n});
    space_.flat = declare(Role::kSparse, type, {Axis::kK, n});
    space_.short_vector = declare(Role::kBuffer, type, {Axis::kK});
    space_.extreme = declare(Role::kExtreme, IsFloat(type) ? type : Type::kF64, {n});
    space_.scalar = declare(Role::kBuffer, IsFloat(type) ? Type::kF64 : type, {});
    for (int i = 0; i < 3; ++i) space_.vectors.push_back(declare(Role::kBuffer, type, {n}));
    for (int i = 0; i < 2; ++i) space_.vectors.push_back(copy(space_.vectors[i]));
    space_.grids = {declare(Role::kBuffer, type, {n, Axis::kM})};
    space_.grids.push_back(copy(space_.grids[0]));
  }

  std::string NewName() { return "node" + std::to_string(++names_) + "_"; }

  Node& Open(Nodes& nodes, Node::Kind kind) {
    Node& node = nodes.emplace_back();
    node.kind = kind;
    node.name = NewName();
    return node;
  }

  bool AddCompute(Nodes& nodes, const std::function<std::vector<Statement>()>& propose) {
    Node& node = Open(nodes, Node::Kind::kCompute);
    if (draft_.Try(node, [&] { node.statements = propose(); }, nullptr, /*attempts=*/10))
      return true;
    nodes.pop_back();
    return false;
  }

  void AddIdiom(Nodes& nodes, int forms) {
    IdiomMaker maker(random_, program_, space_);
    const int form = random_.Between(0, forms - 1);
    AddCompute(nodes, [&] { return maker.Any(form); });
    if (random_.Percent(20)) {
      program_.traps +=
          AddCompute(nodes, [&] { return std::vector{maker.Trap(program_.traps + 1)}; });
    }
  }

  // Among the idioms, these limit what a planner may move, drop or swap.
  void AddFromNodeMaker(Nodes& nodes) {
    const NodeMaker::Form form = NodeMaker::AnyForm(random_, /*may_sort=*/true);
    const auto edit = [&] {
      for (Node& node : NodeMaker(random_, program_, scope_).Any(form)) {
        node.name = NewName();
        nodes.push_back(std::move(node));
      }
    };
    draft_.Try(nodes, edit, nullptr, /*attempts=*/20);
  }

  void AddBranch(Nodes& nodes) {
    Node& branch = Open(nodes, Node::Kind::kBranch);
    branch.condition = random_.OneOf({Iteration() % Integer(2), Iteration() % Integer(3),
                                      Binary(Op::kGreater, Read(space_.scalar), Integer(0))});
    AddIdiom(branch.nodes, IdiomMaker::kForms);
    if (random_.Percent(50)) AddIdiom(branch.else_nodes, IdiomMaker::kForms);
    if (branch.nodes.empty() && branch.else_nodes.empty()) nodes.pop_back();
  }

  void AddLoop(Nodes& nodes, bool may_stop) {
    Node& loop = Open(nodes, Node::Kind::kLoop);
    const bool inner = scope_.loop_depth++ > 0;
    // From 0 to 4 passes, by the setting; the largest makes at least 2.
    const Expr few = (Get(Parameter::kOffset) + Integer(random_.Between(2, 4))) % Integer(5);
    loop.max_iterations =
        random_.OneOf({few, few, Get(Parameter::kM),
                       inner ? Iteration() % Integer(4) : Integer(random_.Between(1, 9))});
    loop.may_fail = true;

    const bool alone = random_.Percent(inner ? 70 : 35);
    if (alone) AddIdiom(loop.nodes, IdiomMaker::kWholeMethods);
    for (int64_t parts = alone ? 0 : random_.Between(2, inner ? 2 : 4); parts > 0; --parts) {
      const int form = random_.Between(0, 6);
      if (form == 0) {
        AddBranch(loop.nodes);
      } else if (form == 1 && !inner) {
        AddLoop(loop.nodes, may_stop);
      } else if (form >= 5) {
        AddFromNodeMaker(loop.nodes);
      } else {
        AddIdiom(loop.nodes, IdiomMaker::kForms);
      }
    }
    if (may_stop || random_.Percent(25)) {
      AddChecks(loop, draft_, random_, scope_, may_stop);
    } else if (random_.Percent(40)) {
      const Expr settled = Binary(Op::kEqual, Read(space_.scalar), Integer(2));
      draft_.Try(loop, [&] { loop.until = settled; }, nullptr, /*attempts=*/1);
    }
    --scope_.loop_depth;
    if (loop.nodes.empty()) nodes.pop_back();
  }

  Random random_;
  Draft draft_;
  Program& program_;
  Workspace space_;
  Scope scope_;
  int names_ = 0;
};

}  // namespace

Program GenerateSolver(uint64_t seed) { return SolverGenerator(seed).Generate(); }

}  // namespace reprise::oracle
