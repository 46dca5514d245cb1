#include "server/compiler/lower/lower.h"

#include <set>
#include <utility>

#include "server/base/status.h"
#include "server/compiler/lower/block_builder.h"
#include "server/compiler/passes/stages/groups.h"

namespace reprise {
namespace {

class Lowering {
 public:
  explicit Lowering(Plan& plan) : plan_(plan), builder_(plan) {}

  void Run() {
    for (const Symbol& symbol : plan_.program->symbols) {
      if (symbol.sparse()) Refresh(symbol);
    }
    List(plan_.program->nodes);
    builder_.Close();
    plan_.basic_blocks.pop_back();
    const BasicBlock& last = plan_.basic_blocks.back();
    if (plan_.basic_blocks.size() > 1 && last.group.empty() && last.ops.empty() &&
        last.exit.commits.empty())
      plan_.basic_blocks.pop_back();
    for (const PlannedLoop& loop : plan_.loops) {
      for (int basic_block = loop.first; basic_block <= loop.last; ++basic_block)
        ++plan_.basic_blocks[basic_block].depth;
    }
  }

 private:
  ExprPtr Scalar(int symbol) const {
    return Leaf(Expr::kScalar, plan_.symbols[symbol].type, symbol);
  }

  void Assign(int symbol, ExprPtr value, std::string text) {
    builder_.Add({.domain = {},
                  .target = Scalar(symbol),
                  .value = std::move(value),
                  .text = std::move(text)});
  }

  // Brings the copies of a matrix's entries up to date.
  void Refresh(const Symbol& matrix) {
    builder_.Repack(matrix.PartSymbol(Part::kOffsets), matrix.PartSymbol(Part::kValues));
    if (matrix.transposed == kNone) return;
    const ExprPtr entry = Load(matrix.PartSymbol(Part::kTransposedOrder), Type::kI64, Axes(1));
    builder_.Add({Statement::kAssign, Over(plan_.symbols[matrix.transposed].shape),
                  Load(matrix.transposed, matrix.type, Axes(1)),
                  Load(matrix.PartSymbol(Part::kValues), matrix.type, {entry}),
                  absl::StrCat("transpose ", matrix.name)});
    builder_.Repack(matrix.PartSymbol(Part::kTransposedOffsets), matrix.transposed);
  }

  void AfterWriting(const std::vector<int>& symbols) {
    for (int id : std::set(symbols.begin(), symbols.end())) {
      const int matrix = plan_.symbols[id].matrix;
      if (matrix != kNone) Refresh(plan_.program->symbols[matrix]);
    }
  }

  // Adds the node at `position` in its list to the open group, starts one, or ends it.
  void Join(const Node& node, int position, std::optional<GroupBuilder>& members) {
    if (std::holds_alternative<LibraryCall>(node.content)) {
      const BasicBlock& open = plan_.basic_blocks.back();
      if (!members || open.group.size() == kMostInGroup) {
        if (!open.group.empty() || !open.ops.empty() || !open.exit.commits.empty())
          builder_.Close();
        members.emplace(position);
      }
    } else if (!std::holds_alternative<Marker>(node.content)) {
      members.reset();
    }
    if (members) members->Add(node, plan_.basic_blocks.back().group);
  }

  void List(const Nodes& nodes) {
    struct Group {
      int basic_block;
      int index;
    };
    std::vector<Group> groups;
    int wall = kNone;
    std::optional<GroupBuilder> members;
    for (const Node& node : nodes) {
      Join(node, groups.size(), members);
      if (builder_.full()) {
        builder_.Close();
        members.reset();
      }
      // Edges that come from data are found again by fusion, statement by statement.
      std::vector<int> earlier = node.wall ? node.edges : node.after;
      if (wall != kNone) earlier.push_back(wall);
      if (node.wall) wall = groups.size();
      std::vector<int> after;
      for (int k : earlier) {
        if (groups[k].basic_block == builder_.index()) after.push_back(groups[k].index);
      }
      groups.push_back({builder_.index(), builder_.StartGroup(std::move(after))});
      std::visit([&](const auto& content) { Add(node, content); }, node.content);
      if (groups.back().basic_block != builder_.index()) groups.back() = {builder_.index(), 0};
    }
  }

  void Add(const Node&, const Marker&) {}

  void Add(const Node&, const Compute& compute) {
    for (const Statement& statement : compute.statements) {
      if (builder_.full()) builder_.Close();
      builder_.Add(statement);
      AfterWriting(WrittenBy(statement));
    }
  }

  void Add(const Node&, const LibraryCall& call) { AfterWriting(call.writes); }

  void Add(const Node& node, const Branch& branch) {
    const ExprPtr condition =
        builder_.Evaluate(branch.condition, absl::StrCat("condition of ", Quoted(node.path)));
    const int fork = builder_.index();
    builder_.Close().condition = condition;
    List(branch.then_nodes);
    const int then_end = builder_.index();
    builder_.Close();
    plan_.basic_blocks[fork].exit.otherwise = builder_.index();
    if (branch.else_nodes.empty()) return;
    List(branch.else_nodes);
    builder_.Close();
    plan_.basic_blocks[then_end].exit.next = builder_.index();
  }

  // An expression that keeps the value that `bound` has now.
  ExprPtr ReadOnce(const ExprPtr& bound, const std::string& text) {
    if (bound->kind == Expr::kConstant || bound->kind == Expr::kHost) return bound;
    const int symbol = builder_.NewTemporary("bound", Type::kI64, {});
    Assign(symbol, bound, text);
    return Scalar(symbol);
  }

  void Add(const Node&, const Loop& loop) {
    const std::string text = absl::StrCat("check of ", Quoted(loop.name));
    const ExprPtr least = ReadOnce(loop.min_iterations, text);
    const ExprPtr most = ReadOnce(loop.max_iterations, text);
    builder_.Step(builder_.Evaluate(
        Call("RequireAtMost", Type::kBool, {least, most}, loop.bounds_site), text));
    const int id = plan_.loops.size();
    plan_.loops.push_back({.source = &loop, .depth = static_cast<int>(iterations_.size())});
    const ExprPtr iteration = iterations_.emplace_back(Scalar(loop.iteration));

    const bool restarts = !loop.restart.empty();
    const auto check = [&](bool after_pass) {
      ExprPtr due = Call("GreaterEqual", Type::kBool, {iteration, least});
      if (const auto literal = static_cast<int64_t>(least->bits);
          least->kind == Expr::kConstant &&
          (after_pass ? literal <= 1 : !restarts || literal <= 0)) {
        due = Truth(after_pass || literal <= 0);
      }
      due = builder_.Evaluate(due, text);
      const auto lower = [&](const ExprPtr& expr) {
        return expr && !IsInteger(due, 0) ? builder_.Evaluate(expr, text, due) : Truth(false);
      };
      LoopCheck lowered{id,
                        after_pass,
                        due,
                        lower(loop.until),
                        lower(loop.abort_if),
                        lower(Call("GreaterEqual", Type::kBool, {iteration, most})),
                        {},
                        {}};
      for (const ExprPtr& count : iterations_)
        lowered.iterations.push_back(builder_.Evaluate(count, text));
      for (const Monitor& monitor : loop.monitors) lowered.monitors.push_back(lower(monitor.value));
      builder_.Close().check = std::move(lowered);
    };
    Assign(loop.iteration, Integer(0), text);
    if (restarts) {
      builder_.Close();
      plan_.loops[id].restart = builder_.index();
      List(loop.restart);
    }
    check(false);
    plan_.loops[id].first = builder_.index();
    List(loop.body);
    plan_.loops[id].last = builder_.index();
    Assign(loop.iteration, Call("Add", Type::kI64, {iteration, Integer(1)}), text);
    check(true);
    if (restarts) builder_.Close().next = plan_.loops[id].restart;
    iterations_.pop_back();
  }

  Plan& plan_;
  BlockBuilder builder_;
  std::vector<ExprPtr> iterations_;  // of the loops around the node being lowered
};

}  // namespace

void Lower(Plan& plan) { Lowering(plan).Run(); }

}  // namespace reprise
