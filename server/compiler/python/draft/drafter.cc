#include "server/compiler/python/draft/drafter.h"

#include <ranges>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/syntax/parser.h"
#include "utf8_validity.h"

namespace reprise::python {
namespace {

constexpr char kHowToShrink[] =
    "; let loops run over arrays or ranges, whose counter is no index of a list and no axis, and "
    "recurse less deeply";

}  // namespace

std::string Drafter::Place() const {
  constexpr int kMostCallers = 8;
  std::string place;
  int callers = 0;
  for (const Line& line : lines | std::views::reverse) {
    if (line.file.empty()) continue;
    if (place.empty()) {
      place = absl::StrCat(line.file, ":", line.number, ": ", Excerpt(line.source));
    } else if (++callers <= kMostCallers) {
      absl::StrAppend(&place, callers == 1 ? ", called from " : ", ", line.file, ":", line.number);
    }
  }
  if (callers > kMostCallers) absl::StrAppend(&place, " and ", callers - kMostCallers, " more");
  if (!origin.empty())
    absl::StrAppend(&place, place.empty() ? "" : callers == 0 ? ", called from " : ", ", origin);
  return place.empty() ? "the call" : place;
}

std::string Drafter::Text() const {
  for (const Line& line : lines | std::views::reverse) {
    if (!line.file.empty()) return Excerpt(line.source);
  }
  return origin.empty() ? "the call" : origin.substr(std::min(origin.find('`'), origin.size()));
}

void Drafter::Spend(int64_t steps) {
  Budget::Spend(10 * steps);
  evaluated_ += steps;
  if (evaluated_ <= kMaxEvaluated) return;
  RefuseAs(Refusal::kPastLimit,
           "with its calls inlined and its loops unrolled, the program has more statements and "
           "expressions than the limit of ",
           kMaxEvaluated, kHowToShrink);
}

int Drafter::Here() {
  if (std::string place = Place(); program.places.empty() || place != scope.place())
    scope.MoveTo(std::move(place));
  return scope.place_index();
}

void Drafter::Warn(std::string_view what) { scope.Warn(what, Here()); }

int Drafter::NewSite(std::string what, Site::Outcome outcome) {
  Here();
  const int site = scope.NewSite(std::move(what));
  program.sites[site].outcome = outcome;
  return site;
}

int Drafter::NewSymbol(Type type, Shape shape) {
  Spend(4);
  return scope.Add({.name = "temporary",
                    .type = type,
                    .shape = std::move(shape),
                    .hidden = true,
                    .drafted = true});
}

int Drafter::HalfOf(int complex) {
  for (const auto& [half, owner] : owners) {
    if (owner.first == complex) return half;
  }
  Symbol whole = program.symbols[complex];
  whole.shape.pop_back();
  for (const int imaginary : {0, 1})
    owners[scope.Add({.name = whole.name, .type = whole.type, .shape = whole.shape})] = {complex,
                                                                                         imaginary};
  return program.symbols.size() - 2;
}

Item& Drafter::Add(Item item) {
  if (++drafted_ > kMaxDrafted)
    RefuseAs(Refusal::kPastLimit,
             "with its calls inlined and its loops unrolled, the program has more operations than "
             "the limit of ",
             kMaxDrafted, kHowToShrink);
  if (item.statement.text.empty()) item.statement.text = Text();
  Budget::Hold(2 * sizeof(Item) + item.statement.text.size());
  return items->emplace_back(std::move(item));
}

void Drafter::Assign(const ArrayPtr& target, ArrayPtr value, bool defines) {
  const int symbol = defines || target->Is<op::Contents>() ? SymbolUnder(*target) : kNone;
  Add({.statement = {Update{target, std::move(value)}, ""}, .symbol = symbol});
}

ArrayPtr Drafter::Pin(const ArrayPtr& scalar) {
  ArrayPtr held = Whole(NewSymbol(scalar->type));
  Assign(held, scalar);
  return held;
}

Statement Drafter::Requirement(const ArrayPtr& condition, std::string_view message,
                               Site::Outcome outcome) {
  // It goes to terminals and logs.
  const std::string text = absl::Utf8SafeCEscape(message.substr(
      0, utf8_range::SpanStructurallyValid(message.substr(0, kMaxAbortMessageBytes))));
  const int site =
      NewSite(absl::StrReplaceAll(text, {{"$", "$$"}, {"\\\"", "\""}, {"\\'", "'"}}), outcome);
  const ArrayPtr holds =
      arrays::Apply(Function::kRequireAtMost, Type::kBool,
                    {arrays::Integer(1), arrays::Cast(condition, Type::kI64)}, site);
  return {Update{Whole(NewSymbol(Type::kBool)), holds}, Text()};
}

void Drafter::Require(const ArrayPtr& condition, std::string_view message) {
  if (IsTruth(condition, true)) return;
  has_sure_failure |= IsTruth(condition, false);
  Item& item = Add({.statement = Requirement(condition, message)});
  item.symbol = SymbolUnder(*item.update()->target);
}

void Drafter::StopIf(const ArrayPtr& condition, std::string_view message, Site::Outcome outcome) {
  If(condition, [&] {
    Item& item = Add({.statement = Requirement(arrays::Truth(false), message, outcome)});
    item.symbol = SymbolUnder(*item.update()->target);
    Add({.kind = Item::kJump});
  });
}

void Drafter::If(const ArrayPtr& condition, absl::FunctionRef<void()> write) {
  if (IsTruth(condition, false)) return;
  if (IsTruth(condition, true)) return write();
  const ItemsPtr then = Add({.kind = Item::kIf,
                             .condition = condition,
                             .body = std::make_shared<Items>(),
                             .otherwise = std::make_shared<Items>()})
                            .body;
  const absl::Cleanup close = [this, outer = std::exchange(items, then)] { items = outer; };
  write();
}

ArrayPtr Not(const ArrayPtr& truth) {
  if (const std::optional<int64_t> known = IntegerIn(*truth)) return arrays::Truth(*known == 0);
  return arrays::Apply(Function::kNot, Type::kBool, {truth});
}

ArrayPtr Or(const ArrayPtr& a, const ArrayPtr& b) {
  return IsTruth(b, false) ? a : arrays::Select(a, arrays::Truth(true), b);
}

}  // namespace reprise::python
