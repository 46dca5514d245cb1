// Python as a tree. Every string_view points into the source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reprise::python {

// Where a kind lists its children, one that is left out is a kAbsent.
struct Tree {
  enum Kind {
    kAbsent,
    // What no program may run; `text` says why. It is refused only if it is reached.
    kUnsupported,
    kInvalid,  // the same for a syntax error

    kName,         // `text`; None, True and False too
    kNumber,       // `text`
    kString,       // `text`, with its escapes undone
    kFormatted,    // an f-string, whose fields stay as they are written
    kEllipsis,     //
    kUnary,        // `text` operand
    kBinary,       // left `text` right; `and` and `or` too
    kComparison,   // operands, with `names` between them
    kConditional,  // condition, then, otherwise
    kCall,         // function, arguments...
    kKeyword,      // `text`=value
    kStarred,      // `text` value, with one star or two
    kAttribute,    // value.`text`
    kSubscript,    // value, index
    kSlice,        // start, stop, step
    kTuple,
    kList,
    kDict,           // a kTuple of key and value, or a kStarred, for each entry
    kComprehension,  // element, then a kFor(target, iterable) or a condition for each clause;
                     // `text` is its bracket
    kNamed,          // target := value
    kFunction,       // a kBlock of kParameter, the body, decorators...; a lambda has no `text`
    kParameter,      // default, annotation; `text` is its name, after any stars

    kBlock,
    kAssign,     // value, targets...
    kAugmented,  // target `text`= value
    kIf,         // condition, then, otherwise
    kFor,        // target, iterable, body, otherwise
    kWhile,      // condition, body, otherwise
    kWith,       // contexts..., body
    kBreak,
    kContinue,
    kReturn,    // value
    kAssert,    // condition, message
    kRaise,     // exception
    kDelete,    // targets...
    kNonlocal,  // `names`
    kImport,    // the module `text`; `names` is empty or has its alias
    kFrom,      // from the module `text`: `names`, each followed by its alias
  };

  Kind kind = kAbsent;
  std::string text = {};
  std::vector<Tree> children = {};
  // A function has its locals here, and what is unsupported or invalid all the names in it.
  std::vector<std::string_view> names = {};
  std::string_view source = {};  // of a statement: without its blocks
  int line = 0;
  int depth = 1;

  const Tree& operator[](size_t child) const { return children[child]; }
};

// Calls `visit` on `tree` and everything in it, parents first.
template <typename Visitor>
void VisitTree(const Tree& tree, const Visitor& visit) {
  visit(tree);
  for (const Tree& child : tree.children) VisitTree(child, visit);
}

}  // namespace reprise::python
