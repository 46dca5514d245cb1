#include "server/compiler/check/races/races.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "server/compiler/check/races/item_trace.h"
#include "server/compiler/lower/expand_statement.h"

namespace reprise {
namespace {

constexpr int kMostPartners = 8;
// Items further apart than this meet only for some sizes, which the user may never give.
constexpr int64_t kFarthestPartner = 1 << 16;

struct Race {
  const Expr* store;
  bool is_read;  // else both items write
  bool certain;
};

using Element = std::pair<int, std::vector<int64_t>>;

Element ElementOf(const Touch& touch) {
  Element element = {touch.load->id, {}};
  for (const Traced& index : touch.index) element.second.push_back(index.bits);
  return element;
}

class RaceFinder {
 public:
  RaceFinder(const Program& program, ItemTracer& tracer, int64_t& steps)
      : program_(program), tracer_(tracer), steps_(steps) {}

  // The surest.
  std::optional<Race> Find() {
    for (const Traced& item : tracer_.Ends()) tracer_.Run(item);
    for (const int64_t item : tracer_.Interior()) tracer_.Run({item});
    for (const int64_t item : Partners()) tracer_.Run({item});
    std::map<Element, std::vector<const Touch*>> users;
    for (const Touch& touch : tracer_.touches()) users[ElementOf(touch)].push_back(&touch);
    for (const auto& entry : users) Compare(entry.second);
    FindReadsOfWholeAxes();
    return found_;
  }

 private:
  void Note(const Race& race) {
    if (!found_ ||
        std::tie(race.certain, race.is_read) > std::tie(found_->certain, found_->is_read))
      found_ = race;
  }

  // The items that would write what those so far have touched, if their indices go on evenly.
  std::set<int64_t> Partners() {
    std::set<int64_t> partners;
    std::map<const Expr*, const Touch*> latest;
    for (const Touch& next : tracer_.touches()) {
      if (next.kind == Touch::kRead) continue;
      const Touch*& first = latest.emplace(next.load, &next).first->second;
      if (first->item == next.item) continue;
      const Touch& before = *std::exchange(first, &next);
      if (next.item <= before.item || next.item - 1 != before.item) continue;
      for (const Touch& other : tracer_.touches()) {
        if (--steps_ < 0 || partners.size() >= kMostPartners) return partners;
        if (other.load->id == next.load->id) AddPartner(before, next, other, partners);
      }
    }
    return partners;
  }

  void AddPartner(const Touch& before, const Touch& next, const Touch& other,
                  std::set<int64_t>& partners) const {
    for (size_t axis = 0; axis < next.index.size(); ++axis) {
      const Traced a = before.index[axis], b = next.index[axis], wanted = other.index[axis];
      if (Join(Join(a.origin, b.origin), wanted.origin) != Traced::kExact || a.bits == b.bits ||
          (wanted.bits - b.bits) % (b.bits - a.bits) != 0)
        continue;
      const int64_t distance = (wanted.bits - b.bits) / (b.bits - a.bits);
      int64_t item = 0;
      if (std::abs(distance) > 2 && std::abs(distance) <= kFarthestPartner &&
          !__builtin_add_overflow(next.item, distance, &item) && tracer_.Has(item))
        partners.insert(item);
    }
  }

  void Compare(const std::vector<const Touch*>& users) {
    if (users.front()->item == users.back()->item) return;
    for (const Touch* write : users) {
      if (write->kind == Touch::kRead) continue;
      steps_ -= users.size() * (1 + write->guards.size());
      if (steps_ < 0) return;
      // It is the same element whatever the item.
      const bool fixed = std::ranges::any_of(users, [&](const Touch* other) {
        return other->load == write->load && other->item != write->item;
      });
      for (const Touch* other : users) {
        if (other->item != write->item) Compare(*write, *other, fixed);
      }
    }
  }

  void Compare(const Touch& write, const Touch& other, bool fixed) {
    if (other.kind != Touch::kRead) {
      const bool commute = write.kind == other.kind &&
                           (write.kind == Touch::kAdd || write.value.bits == other.value.bits);
      // Two statements may spell one value in two ways, as the edges of a grid do at its corners.
      const bool differ = write.kind != other.kind || write.load == other.load ||
                          Join(write.value.origin, other.value.origin) == Traced::kExact;
      if (!commute && write.guards == other.guards) Note({write.load, false, differ});
    } else if (std::ranges::includes(other.guards, write.guards) ||
               (fixed && other.guards.empty())) {
      Note({write.load, true, true});
    } else if (std::ranges::any_of(write.guards, fixed ? &Guard::on_data : &Guard::measures) &&
               std::ranges::none_of(write.guards, [&](Guard guard) {
                 guard.holds = !guard.holds;
                 return std::ranges::binary_search(other.guards, guard);
               })) {
      Note({write.load, true, false});
    }
  }

  // Where each item writes its own position of a whole axis, any other position is another's.
  void FindReadsOfWholeAxes() {
    struct Line {
      const Touch* write;
      bool whole = false;
    };
    const auto line_of = [](const Touch& touch, size_t axis) {
      Element element = ElementOf(touch);
      element.second[axis] = 0;
      return std::pair(axis, element);
    };
    std::map<std::pair<size_t, Element>, Line> lines;
    for (const Touch& touch : tracer_.touches()) {
      if (touch.kind == Touch::kRead || touch.conditional || !touch.guards.empty()) continue;
      for (size_t axis = 0; axis < touch.index.size(); ++axis) {
        if (touch.index[axis].bits != touch.item) continue;
        Line& line = lines.emplace(line_of(touch, axis), Line{&touch}).first->second;
        // At both ends, so it is no index that merely starts out like the item.
        line.whole |= touch.load == line.write->load && touch.item > kFarthestPartner &&
                      !tracer_.Has(touch.item + 1) && line.write->item == 0 &&
                      tracer_.Spans(program_.symbols[touch.load->id].shape[axis]);
      }
    }
    std::map<std::tuple<const Expr*, size_t, int64_t>, int64_t> readers;
    for (const Touch& touch : tracer_.touches()) {
      for (size_t axis = 0; touch.kind == Touch::kRead && axis < touch.index.size(); ++axis) {
        const Traced index = touch.index[axis];
        const auto line = lines.find(line_of(touch, axis));
        if (line == lines.end() || !line->second.whole || index.bits == touch.item) continue;
        const bool shared =
            readers.emplace(std::tuple(touch.load, axis, index.bits), touch.item).first->second !=
            touch.item;
        const bool certain = index.origin == Traced::kExact || (shared && touch.guards.empty());
        if (certain || touch.guards.empty()) Note({line->second.write->load, true, certain});
      }
    }
  }

  const Program& program_;
  ItemTracer& tracer_;
  int64_t& steps_;
  std::optional<Race> found_;
};

absl::Status CheckRacesIn(Scope& scope, const Statement& statement, int64_t& steps) {
  // Only the front end of programs ends a block with a label, and it has judged the items itself.
  if (const auto* block = std::get_if<Parallel>(&statement.what);
      block != nullptr && !block->items.body.empty() &&
      std::holds_alternative<step::Label>(block->items.body.back().what))
    return absl::OkStatus();
  int variables = scope.program.variables;
  const Expanded block = Expand(statement, scope.program.symbols, scope.program.dims, variables);
  const std::vector<int> targets = WrittenBy(statement);
  const std::set<int> written(targets.begin(), targets.end());
  std::optional<Race> race;
  bool always = true;
  for (const auto trial : {ItemTracer::kRising, ItemTracer::kFalling, ItemTracer::kDefaults}) {
    ItemTracer tracer(scope.program, block.domain[0], block.value, written, trial, steps);
    if (tracer.Ends().size() < 2) continue;
    const std::optional<Race> found = RaceFinder(scope.program, tracer, steps).Find();
    // The defaults can avert a race, but one that only they show is not certain.
    always &= found && found->certain && (race || trial != ItemTracer::kDefaults);
    if (!race) race = found;
  }
  if (!race) return absl::OkStatus();

  const int place = scope.program.sites[race->store->args[0]->site].where;
  const std::string name = Quoted(scope.program.symbols[race->store->id].name);
  const std::string what =
      race->is_read
          ? absl::StrCat(" an element of ", name,
                         " that another reads, in no fixed order; read a copy made before the "
                         "block, or use a scan node or a sequential `for`")
          : absl::StrCat(" an element of ", name,
                         " that another writes too, in no fixed order; give each its own, or use "
                         "+= alone or a reduction");
  if (!always) {
    scope.Warn("the items may race: one can write" + what, place);
    return absl::OkStatus();
  }
  scope.ReturnTo(place);
  return Invalid("the items race: one writes", what);
}

}  // namespace

absl::Status CheckRaces(Scope& scope) {
  int64_t steps = kMaxRaceSteps;
  absl::Status status;
  VisitNodes(scope.program.nodes, [&](const Node& node, int) {
    const auto* compute = std::get_if<Compute>(&node.content);
    if (compute == nullptr) return;
    for (const Statement& statement : compute->statements) {
      if (status.ok() && steps > 0 && std::holds_alternative<Parallel>(statement.what))
        status = CheckRacesIn(scope, statement, steps);
    }
  });
  return status;
}

}  // namespace reprise
