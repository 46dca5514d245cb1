#include "server/compiler/state/facts.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"

namespace reprise {
namespace {

// Past these the answer is no, so that no checkpoint is taken there.
constexpr size_t kMostInequalities = 4096;
constexpr int kWidestBits = 100;

// factors . x + constant >= 0, where x are the scalars that are no longer live.
struct Inequality {
  std::map<int, int64_t> factors;
  absl::int128 constant;
};

bool Fits(absl::int128 number, int bits) {
  return number > -(absl::int128(1) << bits) && number < (absl::int128(1) << bits);
}

// Fourier-Motzkin elimination. The prover combines facts in the same way, so whatever it has
// concluded about the live scalars holds if these have a solution.
bool HaveSolution(std::vector<Inequality> all) {
  while (true) {
    if (std::ranges::any_of(
            all, [](const Inequality& each) { return each.factors.empty() && each.constant < 0; }))
      return false;
    std::erase_if(all, [](const Inequality& each) { return each.factors.empty(); });
    if (all.empty()) return true;
    int last = 0;
    for (const Inequality& each : all) last = std::max(last, each.factors.rbegin()->first);
    std::vector<Inequality> lows;
    std::vector<Inequality> highs;
    // The tightest of those with the same factors.
    std::map<std::map<int, int64_t>, absl::int128> next;
    const auto keep = [&](const Inequality& each) {
      absl::int128& constant = next.emplace(each.factors, each.constant).first->second;
      constant = std::min(constant, each.constant);
    };
    for (const Inequality& each : all) {
      const auto [symbol, factor] = *each.factors.rbegin();
      symbol != last ? keep(each) : (factor > 0 ? lows : highs).push_back(each);
    }
    if (lows.size() * highs.size() > kMostInequalities) return false;
    for (const Inequality& low : lows) {
      for (const Inequality& high : highs) {
        const int64_t up = low.factors.at(last);
        const int64_t down = high.factors.at(last);
        if (!Fits(up, 24) || !Fits(down, 24) || !Fits(low.constant, kWidestBits) ||
            !Fits(high.constant, kWidestBits))
          return false;
        std::optional<Linear> sum = Combine({}, -down, {low.factors});
        if (sum) sum = Combine(*sum, up, {high.factors});
        if (!sum) return false;
        keep({sum->factors, low.constant * -down + high.constant * up});
      }
    }
    all.clear();
    for (const auto& [factors, constant] : next) all.push_back({factors, constant});
  }
}

class FactChecker {
 public:
  FactChecker(const Lowered& lowered, const HostValues& host, const std::map<int, int64_t>& scalars)
      : lowered_(lowered), host_(host), scalars_(scalars) {
    for (int symbol : std::views::keys(scalars)) concerned_.insert(symbol);
  }

  void AddLoop(const LoopBlocks& loop) {
    const Loop& source = *loop.source;
    const Linear iteration = Linear::Term(source.iteration);
    Add(iteration);
    if (!source.span) return;
    // Every pass that is still to come has its counter in the span.
    const auto in_span = [&](const Linear& pass, int64_t back) {
      Add(Combine(*source.span, -source.stride, pass), absl::int128(back) * source.stride - 1);
    };
    in_span(iteration, 0);
    if (loop.most == kNone) return;
    in_span(Linear::Term(loop.most), 1);
    Add(Combine(Linear::Term(loop.most), -1, iteration), -1);
  }

  bool Run() {
    for (const Rotation& rotation : lowered_.program->rotations) {
      if (!scalars_.contains(rotation.turn)) continue;
      Add(Linear::Term(rotation.turn));
      Add(Linear{{{rotation.turn, -1}}}, std::ssize(rotation.names) - 1);
    }
    std::multimap<int, const Linear*, std::greater<>> by_last;
    for (const Linear& fact : lowered_.program->facts) {
      const auto symbols = std::views::keys(fact.factors) | std::views::reverse;
      by_last.emplace(*std::ranges::find(symbols, Symbol::kTemporary,
                                         [&](int id) { return lowered_.symbols[id].role; }),
                      &fact);
    }
    for (const auto& [last, fact] : by_last) {
      if (concerned_.contains(last)) Add(*fact);
    }
    return sound_ && HaveSolution(std::move(inequalities_));
  }

 private:
  void Add(const std::optional<Linear>& form, absl::int128 more = 0) {
    sound_ &= form.has_value();
    if (!sound_) return;
    Inequality inequality = {{}, more + form->constant};
    for (const auto& [symbol, factor] : form->factors) {
      if (lowered_.symbols[symbol].role == Symbol::kTemporary && !scalars_.contains(symbol)) {
        inequality.factors[symbol] = factor;
        concerned_.insert(symbol);
        continue;
      }
      const bool of_host = !scalars_.contains(symbol);
      sound_ &= !of_host || host_[symbol].has_value();
      const absl::int128 term =
          absl::int128(factor) *
          (of_host ? static_cast<int64_t>(host_[symbol].value_or(0)) : scalars_.at(symbol));
      sound_ &= Fits(term, kWidestBits);
      if (sound_) inequality.constant += term;
    }
    inequalities_.push_back(std::move(inequality));
  }

  const Lowered& lowered_;
  const HostValues& host_;
  const std::map<int, int64_t>& scalars_;
  std::set<int> concerned_;  // the live scalars, and those that their facts name
  std::vector<Inequality> inequalities_;
  bool sound_ = true;
};

}  // namespace

bool SatisfiesFacts(const StateMap& map, int loop, const HostValues& host,
                    const std::map<int, int64_t>& scalars) {
  FactChecker checker(map.lowered(), host, scalars);
  for (int each : map.Nest(loop)) checker.AddLoop(map.lowered().loops[each]);
  return checker.Run();
}

}  // namespace reprise
