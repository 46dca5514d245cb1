#include "server/compiler/lower/lower.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "server/base/status.h"
#include "server/compiler/lower/block_builder.h"
#include "server/compiler/lower/group_builder.h"
#include "server/compiler/lower/library_products.h"

namespace reprise {
namespace {

class Lowering {
 public:
  explicit Lowering(Lowered& out) : out_(out), builder_(out) {}

  void Run() {
    for (const Symbol& symbol : out_.program->symbols) {
      if (symbol.sparse()) Refresh(symbol);
    }
    // A replay that is resumed needs those copies too, and nothing else from before its loop.
    bool loops = false;
    VisitNodes(out_.program->nodes,
               [&](const Node& node, int) { loops |= std::holds_alternative<Loop>(node.content); });
    if (loops && !out_.basic_blocks[0].ops.empty()) builder_.Close().may_restore = true;
    List(out_.program->nodes);
    if (jumps_.contains(kNone)) Add(Node(), Label{kNone});
    builder_.Close();
    out_.basic_blocks.pop_back();
    const LoweredBlock& last = out_.basic_blocks.back();
    if (out_.basic_blocks.size() > 1 && last.group.empty() && last.ops.empty() &&
        last.exit.commits.empty())
      out_.basic_blocks.pop_back();
    for (const LoopBlocks& loop : out_.loops) {
      for (int basic_block = loop.first; basic_block <= loop.last; ++basic_block)
        ++out_.basic_blocks[basic_block].depth;
    }
  }

 private:
  ArrayPtr Whole(int symbol) const { return WholeOf(out_.symbols, symbol); }

  void Assign(int symbol, ArrayPtr value, std::string text) {
    builder_.Add({Update{Whole(symbol), std::move(value)}, std::move(text)});
  }

  // Brings the copies of a matrix's entries up to date.
  void Refresh(const Symbol& matrix) {
    builder_.Repack(matrix.PartSymbol(Part::kOffsets), matrix.PartSymbol(Part::kValues));
    if (matrix.transposed == kNone) return;
    const ArrayPtr order = Whole(matrix.PartSymbol(Part::kTransposedOrder));
    const ArrayPtr values = Whole(matrix.PartSymbol(Part::kValues));
    Assign(matrix.transposed,
           arrays::Make({op::Gather{{kNone}}, matrix.type, order->shape, {values, order}}),
           absl::StrCat("transpose ", matrix.name));
    builder_.Repack(matrix.PartSymbol(Part::kTransposedOffsets), matrix.transposed);
  }

  void AfterWriting(const std::vector<int>& symbols) {
    for (int id : std::set(symbols.begin(), symbols.end())) {
      const int matrix = out_.symbols[id].matrix;
      if (matrix != kNone) Refresh(out_.program->symbols[matrix]);
    }
  }

  // Adds the node at `position` in its list to the open group, starts one, or ends it.
  void Join(const Node& node, int position, std::optional<GroupBuilder>& members) {
    if (std::holds_alternative<LibraryCall>(node.content)) {
      const LoweredBlock& open = out_.basic_blocks.back();
      if (!members || open.group.size() == kMostInGroup) {
        if (!open.group.empty() || !open.ops.empty() || !open.exit.commits.empty())
          builder_.Close();
        members.emplace(position);
      }
    } else if (!std::holds_alternative<Marker>(node.content)) {
      members.reset();
    }
    if (members) members->Add(node, out_.basic_blocks.back().group);
  }

  void List(const Nodes& nodes) {
    struct Place {
      int basic_block;
      int node;
    };
    std::vector<Place> places;
    int wall = kNone;
    std::optional<GroupBuilder> members;
    for (const Node& node : nodes) {
      Join(node, places.size(), members);
      if (builder_.full()) {
        builder_.Close();
        members.reset();
      }
      // Edges that come from data are found again by fusion, statement by statement.
      std::vector<int> earlier = node.wall ? node.edges : node.after;
      if (wall != kNone) earlier.push_back(wall);
      if (node.wall) wall = places.size();
      std::vector<int> after;
      for (int k : earlier) {
        if (places[k].basic_block == builder_.index()) after.push_back(places[k].node);
      }
      places.push_back({builder_.index(), builder_.StartNode(std::move(after))});
      std::visit([&](const auto& content) { Add(node, content); }, node.content);
      if (places.back().basic_block != builder_.index()) places.back() = {builder_.index(), 0};
    }
  }

  void Add(const Node&, const Marker&) {}

  void Add(const Node&, const Jump& jump) {
    jumps_.emplace(jump.label, builder_.index());
    std::map<int, ExprPtr> leaves;
    for (size_t k = 0; jump.label != kNone && k < open_loops_.size(); ++k)
      leaves[open_loops_[k]] = builder_.Evaluate(iterations_[k], "");
    builder_.Close().leaves = std::move(leaves);
  }

  void Add(const Node&, const Label& label) {
    // Recompute counts on the basic block after a loop of one being entered from that loop alone.
    const LoweredBlock& open = out_.basic_blocks.back();
    const bool after_short_loop =
        !out_.loops.empty() && out_.loops.back().first + 1 == builder_.index();
    if (after_short_loop || !open.group.empty() || !open.ops.empty() || !open.exit.commits.empty())
      builder_.Close();
    for (auto [jump, end] = jumps_.equal_range(label.label); jump != end; ++jump) {
      Exit& exit = out_.basic_blocks[jump->second].exit;
      exit.next = builder_.index();
      std::erase_if(exit.leaves, [&](const auto& left) {
        return std::ranges::count(open_loops_, left.first) > 0;
      });
    }
  }

  // A group of its own, for a call that the statements of `origin` have led to.
  void Call(const Node& origin, LibraryCall call) {
    const LoweredBlock& open = out_.basic_blocks.back();
    if (!open.group.empty() || !open.ops.empty() || !open.exit.commits.empty()) builder_.Close();
    const auto& node = out_.own_calls.emplace_back(std::make_shared<const Node>(
        Node{origin.path, origin.key, origin.kind, std::move(call), {}, {}}));
    GroupBuilder(0).Add(*node, out_.basic_blocks.back().group);
  }

  void Add(const Node& node, const Compute& compute) {
    const auto call = [&](LibraryCall product) { Call(node, std::move(product)); };
    const bool blas = out_.variant.scale.blas && !out_.variant.resident;
    for (const Statement& statement : compute.statements) {
      if (builder_.full()) builder_.Close();
      blas ? builder_.Add(WithoutLibraryProducts(out_, builder_, statement, call))
           : builder_.Add(statement);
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
    // After a jump, the open basic block is empty and nothing leads to it.
    const bool jumps = !branch.then_nodes.empty() &&
                       std::holds_alternative<Jump>(branch.then_nodes.back().content);
    const int then_end = builder_.index();
    if (!jumps) builder_.Close();
    out_.basic_blocks[fork].exit.otherwise = builder_.index();
    if (branch.else_nodes.empty()) return;
    List(branch.else_nodes);
    builder_.Close();
    if (!jumps) out_.basic_blocks[then_end].exit.next = builder_.index();
  }

  // What keeps the value that `bound` has now.
  ArrayPtr ReadOnce(const ArrayPtr& bound, const std::string& text) {
    if (bound->Is<op::Constant>() || bound->Is<op::Parameter>()) return bound;
    const int symbol = builder_.NewTemporary("bound", Type::kI64, {});
    Assign(symbol, bound, text);
    return Whole(symbol);
  }

  void Add(const Node&, const Loop& loop) {
    const std::string text = absl::StrCat("check of ", Quoted(loop.name));
    const ArrayPtr least = ReadOnce(loop.min_iterations, text);
    const ArrayPtr most = ReadOnce(loop.max_iterations, text);
    if (loop.bounds_site != kNone) {
      builder_.Step(builder_.Evaluate(
          arrays::Apply(Function::kRequireAtMost, Type::kBool, {least, most}, loop.bounds_site),
          text));
    }
    const int id = out_.loops.size();
    out_.loops.push_back({.source = &loop,
                          .depth = static_cast<int>(iterations_.size()),
                          .least = SymbolUnder(*least),
                          .most = SymbolUnder(*most)});
    const ArrayPtr iteration = iterations_.emplace_back(Whole(loop.iteration));

    open_loops_.push_back(id);
    const bool restarts = !loop.restart.empty();
    ArrayPtr at_cap = arrays::Apply(Function::kGreaterEqual, Type::kBool, {iteration, most});
    if (loop.done) at_cap = arrays::Select(loop.done, arrays::Truth(true), at_cap);
    const auto check = [&](bool after_pass) {
      ArrayPtr done = arrays::Apply(Function::kGreaterEqual, Type::kBool, {iteration, least});
      if (const std::optional<int64_t> literal = IntegerIn(*least);
          literal && (after_pass ? *literal <= 1 : !restarts || *literal <= 0)) {
        done = arrays::Truth(after_pass || *literal <= 0);
      }
      const ExprPtr due = builder_.Evaluate(done, text);
      const auto lower = [&](const ArrayPtr& test) {
        return test && !IsInteger(due, 0) ? builder_.Evaluate(test, text, due) : Truth(false);
      };
      LoopCheck lowered{id, after_pass, due, lower(loop.until), lower(loop.abort_if), lower(at_cap),
                        {}, {}};
      for (const ArrayPtr& count : iterations_)
        lowered.iterations.push_back(builder_.Evaluate(count, text));
      for (const Monitor& monitor : loop.monitors) lowered.monitors.push_back(lower(monitor.value));
      builder_.Close().check = std::move(lowered);
    };
    Assign(loop.iteration, arrays::Integer(0), text);
    if (restarts) {
      builder_.Close();
      out_.loops[id].restart = builder_.index();
      List(loop.restart);
    }
    check(false);
    out_.loops[id].first = builder_.index();
    List(loop.body);
    out_.loops[id].last = builder_.index();
    Assign(loop.iteration,
           arrays::Apply(Function::kAdd, Type::kI64, {iteration, arrays::Integer(1)}), text);
    check(true);
    if (restarts) builder_.Close().next = out_.loops[id].restart;
    iterations_.pop_back();
    open_loops_.pop_back();
  }

  Lowered& out_;
  BlockBuilder builder_;
  // Both of the loops around the node being lowered.
  std::vector<ArrayPtr> iterations_;
  std::vector<int> open_loops_;
  std::multimap<int, int> jumps_;  // by label: the basic blocks that jump there
};

}  // namespace

Lowered Lower(std::shared_ptr<const SettledProgram> program, Variant variant) {
  Lowered lowered;
  lowered.symbols = program->symbols;
  lowered.program = std::move(program);
  lowered.variant = std::move(variant);
  Lowering(lowered).Run();
  return lowered;
}

}  // namespace reprise
