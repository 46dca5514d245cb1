#include "server/ops/preconditioners/hierarchy.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/ops/preconditioners/coarsening.h"
#include "server/ops/preconditioners/rows.h"

namespace reprise {
namespace {

constexpr int kMostLevels = 12;
constexpr int kMostNullVectors = 32;
// A level of at most this size is solved by one dense product. On a GPU that costs less than the
// launches of the levels that it replaces.
constexpr int64_t kCoarsestOnCpu = 256;
constexpr int64_t kCoarsestOnGpu = 1024;

class HierarchyTask : public SetUpTask {
 public:
  explicit HierarchyTask(Workshop& shop) : shop_(shop) {}

  void Run(SetUpInput input, SetUpResults& results) override {
    if (input.complex) throw WorkFailure{Invalid("the matrix must be real")};
    bool finite = KeepIfFinite(input.dense) && KeepIfFinite(input.matrix.values);
    if (!finite) std::ranges::fill(input.matrix.values, 0);
    Csr<double> a = InOrder<double>(shop_, input);
    NullSpace space = NullSpaceOf(a.height(), std::move(input.dense));
    int block = space.count > 1 ? BlockOf(a) : 1;
    for (int level = 0;; ++level) {
      const auto named = [&](std::string_view name) { return absl::StrCat(name, level); };
      Charged<double> inverse = InverseDiagonal(shop_, a);
      const bool direct = a.height() <= (input.gpu ? kCoarsestOnGpu : kCoarsestOnCpu);
      const double radius = direct ? 1 : SpectralRadius(shop_, a, inverse);
      if (direct) {
        const Charged<double> dense = DenseInverse(shop_, a, inverse);
        results.AddArray("inverse", {}, {a.height(), a.height()}, std::as_bytes(std::span(dense)));
      } else {
        Charged<double> scale(inverse, &shop_);
        for (double& each : scale) each /= radius;
        AddVector(results, named("scale"), scale);
      }
      if (direct || level + 1 == kMostLevels ||
          !FindAggregates(level, a, inverse, block, space.count)) {
        results.AddNumber("depth", level);
        results.AddNumber("direct", direct);
        results.AddNumber("finite", finite);
        return;
      }
      const Csr<double> p = Prolongator(shop_, a, inverse, radius, levels_[level], space);
      const Csr<double> r = Transposed(shop_, p);
      a = TripleProduct(shop_, r, a, p);
      finite &= KeepIfFinite(a.values);
      block = space.count;
      results.AddNumber(named("size"), a.height());
      AddMatrixOf<float>(results, named("P"), p);
      AddMatrixOf<float>(results, named("R"), r);
      AddMatrixOf<double>(results, named("coarse"), a);
    }
  }

 private:
  NullSpace NullSpaceOf(int64_t rows, Charged<double> given) {
    if (given.empty()) return {Charged<double>(rows, 1.0, &shop_), 1};
    const int64_t count = std::ssize(given) / rows;
    if (count > kMostNullVectors)
      throw WorkFailure{
          Invalid("near_null_space has more columns than the limit of ", kMostNullVectors)};
    // Their squares must stay in range.
    std::vector<double> largest(count, 1e-300);
    for (size_t at = 0; at < given.size(); ++at)
      largest[at % count] = std::max(largest[at % count], std::abs(given[at]));
    for (size_t at = 0; at < given.size(); ++at) given[at] /= largest[at % count];
    return {std::move(given), static_cast<int>(count)};
  }

  // False if they would not make a smaller level.
  bool FindAggregates(size_t level, const Csr<double>& a, const Charged<double>& inverse, int block,
                      int vectors) {
    if (std::exchange(vectors_, vectors) != vectors) levels_.clear();
    if (level == levels_.size()) levels_.emplace_back(shop_);
    // Those below are for another pattern once these change, even if that is cut short.
    std::vector<Aggregates> below(std::make_move_iterator(levels_.begin() + level + 1),
                                  std::make_move_iterator(levels_.end()));
    levels_.erase(levels_.begin() + level + 1, levels_.end());
    if (Aggregate(shop_, a, inverse, block, /*filter=*/vectors == 1, levels_[level]))
      std::ranges::move(below, std::back_inserter(levels_));
    const int64_t size = levels_[level].count * vectors;
    return size > 0 && 5 * size < 4 * a.height();
  }

  Workshop& shop_;
  std::vector<Aggregates> levels_;
  int vectors_ = 0;  // of the null space that they are for
};

class Hierarchy : public SetUpOperation {
 public:
  std::string_view Name() const override { return "amg"; }
  std::string Describe() const override { return "a hierarchy by smoothed aggregation"; }
  std::unique_ptr<SetUpTask> NewTask(Workshop& shop) const override {
    return std::make_unique<HierarchyTask>(shop);
  }
};

}  // namespace

std::shared_ptr<const SetUpOperation> NewHierarchy() { return std::make_shared<const Hierarchy>(); }

}  // namespace reprise
