// Prints the expressions of one kernel, and collects the argument words they need.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/compiler/emit/emit.h"

namespace reprise {

class Printer {
 public:
  // `sites` numbers the sites of the whole source, in the order in which they are printed.
  Printer(const Plan& plan, int stage, const std::set<int>& wide, std::map<int, int>& sites);

  std::string Print(const ExprPtr& expr);
  // A statement that stores `value` to the element `target`.
  std::string Store(const Expr& target, const std::string& value);
  // The same with +=, atomic if other threads may add to the element too.
  std::string Accumulate(const Expr& target, const std::string& value, bool shared);
  // Where a scalar symbol lives between segments.
  std::string Home(int symbol);
  std::string Reducer(std::string_view name, Type term) const;
  // The type of a symbol's elements in memory.
  std::string StoredType(int symbol) const;
  // The name of a local that holds the word.
  std::string Argument(Word word);

  // Starts on the body of a sweep, where `e` counts the elements of `domain`, or ends it.
  void SetDomain(std::vector<Range> domain);
  // Whether anything printed since then needs an axis variable.
  bool used_axes() const { return used_axes_; }

  // The definitions of the locals that Argument has named.
  std::string Unpack() const;
  const std::vector<Word>& words() const { return words_; }

 private:
  struct Position {
    std::string text;
    bool checked;  // an Offset, not an integer
  };
  Position PositionOf(const Expr& load);
  std::string PrintLoad(const Expr& load);
  std::string PrintCall(const Expr& call);
  std::string PrintReduce(const Expr& reduce);
  std::string VariableName(int id);
  std::string Site(int site);

  const Plan& plan_;
  const std::set<int>& wide_;
  std::map<int, int>& sites_;
  std::set<int> written_;
  std::vector<Word> words_ = {{Word::kState}};
  std::map<Word, int> word_indices_;
  std::map<int, int> variables_;
  std::vector<Range> domain_;
  bool used_axes_ = false;
  int fold_depth_ = 0;
};

}  // namespace reprise
