#include "server/compiler/lower/library_products.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "server/compiler/ir/array/dense_product.h"
#include "server/compiler/ir/element/scale.h"

namespace reprise {
namespace {

// A call ends a basic block, which costs about as much as this many terms.
constexpr double kLeastLibraryTerms = 1 << 24;
constexpr double kShortestLibrarySide = 32;

class ProductTaker {
 public:
  ProductTaker(Lowered& lowered, BlockBuilder& builder, const std::string& text, double stored,
               absl::FunctionRef<void(LibraryCall)> call)
      : lowered_(lowered), builder_(builder), text_(text), stored_(stored), call_(call) {}

  // It enters only what is evaluated whole.
  ArrayPtr Without(const ArrayPtr& array) {
    return MapShared(array, [this](const ArrayPtr& part, const ArrayChange& again) {
      if (!part->Is<op::Apply>() && !part->Is<op::Cast>() && !part->Is<op::Reduce>() &&
          !part->Is<op::Contract>() && !part->Is<op::Materialize>())
        return part;
      ArrayPtr mapped = MapOperands(part, again);
      return Suits(*mapped) ? Take(*mapped) : mapped;
    });
  }

 private:
  struct Factor {
    ArrayPtr array;
    int summed;  // its axis
  };

  // The operand that has the result's `axis`, and otherwise only the one summed label.
  static std::optional<Factor> FactorWith(const Array& product, int axis) {
    const op::Contract& contract = *product.As<op::Contract>();
    for (const int k : {0, 1}) {
      const std::vector<int>& labels = k == 0 ? contract.left : contract.right;
      if (labels == std::vector{axis, 2}) return Factor{product.operands[k], 1};
      if (labels == std::vector{2, axis}) return Factor{product.operands[k], 0};
    }
    return std::nullopt;
  }

  bool Suits(const Array& product) const {
    if (!product.Is<op::Contract>() || product.rank() != 2 || product.type != Type::kF64 ||
        !product.free.empty() || product.operands[0]->Is<op::Matrix>())
      return false;
    const std::optional<Factor> left = FactorWith(product, 0);
    if (!left || !FactorWith(product, 1)) return false;
    const Shape sides = {product.shape[0], product.shape[1], left->array->shape[left->summed]};
    const auto suits = [&](int dim) {
      const int64_t length = lowered_.variant.scale.lengths[dim];
      return !lowered_.program->dims[dim].length && length > 0 &&
             Pays(lowered_, length, kShortestLibrarySide);
    };
    return std::ranges::all_of(sides, suits) &&
           Pays(lowered_, ElementsOf(lowered_, Over(sides)), kLeastLibraryTerms) &&
           // One that is only reduced would otherwise need no memory.
           ElementsOf(lowered_, Over(product.shape)) <=
               std::max(stored_, ElementsOf(lowered_, Over(product.operands[0]->shape)) +
                                     ElementsOf(lowered_, Over(product.operands[1]->shape)));
  }

  // The symbol that holds it, and which axis of that is summed.
  std::pair<int, int> InMemory(const Factor& factor) {
    ArrayPtr array = factor.array;
    if (array->Is<op::Materialize>()) array = array->operands[0];
    const ArrayPtr whole = array->Is<op::View>() ? array->operands[0] : array;
    if (const auto* contents = whole->As<op::Contents>();
        contents != nullptr && whole->type == Type::kF64 && whole->rank() == 2 &&
        !lowered_.symbols[contents->symbol].rotates) {
      if (whole == array) return {contents->symbol, factor.summed};
      const std::vector<op::View::Axis>& axes = array->As<op::View>()->axes;
      const auto runs_through = [&](int axis) {
        return RunsPlainly(*array, axis) && axes[axis].site == kNone &&
               lowered_.program->SameDim(whole->shape[axis], array->shape[axes[axis].along]);
      };
      if (runs_through(0) && runs_through(1) && axes[0].along != axes[1].along)
        return {contents->symbol, axes[0].along == factor.summed ? 0 : 1};
    }
    const int copy = builder_.NewTemporary("operand of @", Type::kF64, array->shape);
    builder_.Add({Update{WholeOf(lowered_.symbols, copy), arrays::Cast(array, Type::kF64)}, text_});
    return {copy, factor.summed};
  }

  ArrayPtr Take(const Array& product) {
    const auto [left, left_summed] = InMemory(*FactorWith(product, 0));
    const auto [right, right_summed] = InMemory(*FactorWith(product, 1));
    const auto callee = std::make_shared<DenseProduct>();
    callee->rows = product.shape[0];
    callee->columns = product.shape[1];
    callee->terms = lowered_.symbols[left].shape[left_summed];
    callee->left_transposed = left_summed == 0;
    callee->right_transposed = right_summed == 1;
    callee->text = text_;
    const int result = builder_.NewTemporary("product", Type::kF64, product.shape);
    call_({.place = text_,
           .callee = callee,
           .reads = {left, right},
           .writes = {result},
           .needs_scratch = true});
    return WholeOf(lowered_.symbols, result);
  }

  Lowered& lowered_;
  BlockBuilder& builder_;
  const std::string& text_;
  const double stored_;  // the elements of the statement's target
  const absl::FunctionRef<void(LibraryCall)> call_;
};

}  // namespace

Statement WithoutLibraryProducts(Lowered& lowered, BlockBuilder& builder,
                                 const Statement& statement,
                                 absl::FunctionRef<void(LibraryCall)> call) {
  Statement left = statement;
  if (auto* update = std::get_if<Update>(&left.what))
    update->value = ProductTaker(lowered, builder, statement.text,
                                 ElementsOf(lowered, Over(update->target->shape)), call)
                        .Without(update->value);
  return left;
}

}  // namespace reprise
