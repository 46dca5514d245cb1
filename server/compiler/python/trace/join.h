// Where paths through a program meet, gives each variable one value that serves them all.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// What slots hold, by their birth. The others hold what they did where the paths parted.
using Changes = std::map<int64_t, std::pair<std::weak_ptr<Slot>, Object>>;

// One path, at its end.
struct Edge {
  ItemsPtr items;
  Changes changes;
};

// What the variables hold as a pass of a loop starts. The body is traced again until it fits.
struct Header {
  struct Cycle {
    std::vector<StoragePtr> arrays;  // each pass gives a variable the next one
    std::vector<StoragePtr> names = {};
    int turn = kNone;
  };

  int loop;
  int first_symbol;  // what is older than these two comes from before the loop
  int64_t time;
  bool peeled = false;  // the first edge is that of the first pass, not the entry
  std::vector<Cycle> cycles = {};
  Changes values = {};
  std::set<int> made = {};  // the symbols that the edges assign
  std::map<std::pair<StoragePtr, StoragePtr>, ArrayPtr> flags = {};  // of Storage::Sharer
  std::set<std::pair<StoragePtr, StoragePtr>> unlike = {};
};

// Thrown if arrays that took turns in one trace of a loop do not in the next.
struct CycleIsBroken {
  int loop;
};

class Joiner {
 public:
  struct Options {
    Header* header = nullptr;
    // With two edges that have no items: when the first is taken.
    ArrayPtr condition = {};
    // A value of the first edge that does not suit the others' may be left out.
    bool first_gives_way = false;
  };

  // The slots must hold what they did where the paths parted. Without a header, it takes the
  // edges' changes away.
  Joiner(Tracer& t, std::vector<Edge>& edges, Options options,
         absl::FunctionRef<SlotPtr(Object)> new_slot);

  // Adds to each edge what it must assign.
  void AddMoves();
  // Of a header's first join: the arrays that trade their variables.
  std::vector<Header::Cycle> FindCycles() const;

  Changes joined;
  bool grew = false;  // the header's values do not fit

 private:
  using Sources = std::vector<const Object*>;  // by edge; null where the value is never used
  struct Conflict {
    std::string why;
  };
  // A storage that stands for one of each edge.
  struct Group {
    StoragePtr storage;
    std::vector<StoragePtr> sources;
    bool alike;
    bool rotates = false;
  };

  // join.cc. `before` is the header's value so far, if any.
  const Object& ValueIn(const Changes& changes, const SlotPtr& slot) const;
  Object JoinOrGiveWay(Sources sources, const Object* before);
  Object Join(const Sources& sources, const Object* before);
  Object JoinAbsent(const Sources& sources, const Object* before, bool of_none);
  // Of numbers, of which some are complex.
  Object JoinAsComplex(const Sources& sources, const Object* before);
  Object JoinTuples(const Sources& sources, const Object* before);
  Object JoinContainers(const Sources& sources, const Object* before);
  Object JoinScalars(const Sources& sources, const Object* before);
  ArrayPtr JoinValues(const std::vector<ArrayPtr>& values, const ArrayPtr& before);
  // Whether the header cannot hold it, since a pass changes what it reads.
  bool IsOfPass(const ArrayPtr& value) const;
  [[noreturn]] void Differ(const Object& a, const Object& b) const;

  // join_arrays.cc
  Object JoinArrays(const Sources& sources, const Object* before);
  bool ShowAlike(const Array& a, const Array& b);
  StoragePtr NameInCycle(const std::vector<StoragePtr>& sources) const;
  void JoinSharers();

  Tracer& t_;
  std::vector<Edge>& edges_;
  const Options options_;
  Header* const header_;
  const absl::FunctionRef<SlotPtr(Object)> new_slot_;
  int depth_ = 0;
  std::vector<std::vector<Update>> moves_;  // by edge
  std::set<int> claimed_;
  std::set<int> numbers_;                      // the targets of moves that nothing else assigns
  std::map<int, std::vector<size_t>> absent_;  // the edges on which such an integer has no value
  std::vector<Group> groups_;
  std::map<std::vector<const void*>, size_t> group_of_;
  std::map<std::vector<const Slot*>, Object> containers_;
};

}  // namespace reprise::python
