// A draft: what a program does, one operation at a time, each into a temporary of its own. The
// passes of this folder turn it into the nodes of the array IR.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/compiler/ir/array/program.h"

namespace reprise::python {

struct Item;
using Items = std::vector<Item>;
using ItemsPtr = std::shared_ptr<Items>;
using Symbols = std::set<int>;

struct Repetition {
  Loop loop;              // without its nodes
  bool iterates = false;  // it is an `iterate`
  // Of a `prange`: the scalar that holds the item, and a size that bounds their number, if any.
  int item = kNone;
  int most_items = kNone;
  bool trusted = false;  // its items touch no element that another one writes
  int place = kNone;     // for a warning; the library's have none

  // What DropDeadItems has found to be live as a pass starts, and wherever the loop is left.
  Symbols carried = {};
  Symbols escaping = {};
};

struct Item {
  enum Kind {
    kStatement,
    kCall,
    kFresh,  // `symbol` holds anything from here on
    kStale,  // if `symbol` is read later, `statement` must fail here; else it goes
    kIf,
    kLoop,
    kJump,   // as the nodes of these names
    kLabel,  // one that is kNone only parts two basic blocks
  };

  Kind kind = kStatement;
  Statement statement = {};
  std::shared_ptr<const LibraryCall> call = {};
  int symbol = kNone;  // for a statement: one of which it leaves nothing
  int label = kNone;
  ArrayPtr condition = {};
  ItemsPtr body = {};
  ItemsPtr otherwise = {};
  std::shared_ptr<Repetition> repetition = {};

  // By DropDeadItems: the temporaries that a statement is the last to read.
  std::vector<int> last_reads = {};

  // Null for any other item.
  const Update* update() const {
    return kind == kStatement ? std::get_if<Update>(&statement.what) : nullptr;
  }
};

// Calls `visit` on each symbol that `array` reads, also for its sizes, with repeats. A sparse
// matrix counts as its values.
void VisitReads(const Program& program, const ArrayPtr& array,
                const std::function<void(int)>& visit);
// The same for an item, but not for those inside it. A target counts only for its positions.
void VisitReads(const Program& program, const Item& item, const std::function<void(int)>& visit);
std::vector<int> WrittenBy(const Item& item);
// Calls `visit` on `item` and all items inside it.
void VisitItems(const Item& item, const std::function<void(const Item&)>& visit);

// Replaces each array of an item, but not of those inside it.
void MapArrays(Item& item, const ArrayChange& change);
// `array` with `value` in place of what `symbol` holds.
ArrayPtr Replaced(const ArrayPtr& array, int symbol, const ArrayPtr& value);
bool CanFail(const ArrayPtr& array);

// A temporary that only the draft's own statements can see.
inline bool IsPrivate(const Symbol& symbol) {
  return symbol.hidden && symbol.role == Symbol::kTemporary && !symbol.rotates;
}

}  // namespace reprise::python
