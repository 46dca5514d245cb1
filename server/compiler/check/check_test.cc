#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

std::string ArrayIr(std::string_view statements) {
  return TextAfter(Pass::kCheck, Computing(statements));
}

TEST(CheckTest, ProductsStayWhole) {
  EXPECT_THAT(ArrayIr("y = A @ x"), HasSubstr("y: f64[n] = contract<ab,b->a>(sparse(A), x)"));
  EXPECT_THAT(ArrayIr("y = x @ A"), HasSubstr("= contract<ab,b->a>(sparse(A.T), x)"));
  EXPECT_THAT(ArrayIr("z = x @ D"), HasSubstr("z: f64[m] = contract<b,ba->a>(x, D)"));
  EXPECT_THAT(ArrayIr("Q = D @ D.T"),
              HasSubstr("Q: f64[n, n] = contract<ac,cb->ab>(D, D[:1, :0])"));
  EXPECT_THAT(ArrayIr("s = dot(f, f)"), HasSubstr("s: f64 = contract<a,a->>(f, f)"));
  EXPECT_THAT(ArrayIr("y = diag(A)"), HasSubstr("= diagonal(sparse(A))"));
}

TEST(CheckTest, SubscriptsAreViewsOrGathers) {
  EXPECT_THAT(ArrayIr("z = D[3]"), HasSubstr("= D[checked(3), :0]"));
  EXPECT_THAT(ArrayIr("s = x[-1]"), HasSubstr("= x[checked((size(n) + -1))]"));
  EXPECT_THAT(ArrayIr("y = x[k]"), HasSubstr("= gather(x, checked(k))"));
  EXPECT_THAT(ArrayIr("d = diag(D)"), HasSubstr("d: f64[minimum(n, m)] = D[:0, :0]"));
}

TEST(CheckTest, IndexNotationUpdatesAView) {
  EXPECT_THAT(ArrayIr("D[0, j] = j"),
              HasSubstr("D[checked(0), checked(:0)]: f64[m] = tabulate<k0>(f64(k0))"));
  EXPECT_THAT(ArrayIr("D[i] = z"), HasSubstr("D[checked(:0), :1]: f64[n, m] = tabulate<k0>(z)"));
}

TEST(CheckTest, ConversionsAreWrittenOut) {
  EXPECT_THAT(ArrayIr("s = sum(f * 2)"), HasSubstr("s: f64 = sum<0>(f64((f * f32(2))))"));
  EXPECT_THAT(ArrayIr("k = i64(x)"), HasSubstr("k: i64[n] = checked_i64(x)"));
  EXPECT_THAT(ArrayIr("y = 1 if True else x"), HasSubstr("= broadcast<f64[n]>(1.0)"));
}

TEST(CheckTest, TheLimitCountsASubscriptWhereverItIsWrittenOut) {
  const auto nested = [](std::string_view array, int depth) {
    std::string text = "0";
    for (int k = 0; k < depth; ++k) text = absl::StrCat(array, "[i64(", text, ")]");
    return Computing("s = " + text);
  };
  const auto is_refused = ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("limit of 20000"));
  EXPECT_NO_THROW(Checked(nested("k", 40)));
  for (const char* computed : {"(k + 1)", "(A @ x)", "diag(A)"}) {
    EXPECT_NO_THROW(Checked(nested(computed, 5))) << computed;
    EXPECT_THAT([&] { Checked(nested(computed, 14)); }, is_refused) << computed;
  }
  // The position in a product does not reach an operand that is stored.
  const auto sum = [](const std::string& term) {
    return absl::StrJoin(std::vector(150, term), " + ");
  };
  EXPECT_NO_THROW(Checked(Computing("s = (D @ (" + sum("z") + "))[" + sum("n") + "]")));
  EXPECT_NO_THROW(Checked(Computing("s = (A @ (" + sum("D") + "))[0, " + sum("n") + "]")));
}

TEST(CheckTest, ControlFlowIsStructured) {
  EXPECT_THAT(ArrayIr("for p in prange(n):\n  if x[p] > 0: y[k[p]] += 1"),
              HasSubstr("parallel for k0 in 0..size(n):\nif (x[checked(k0)] > 0.0):\n"
                        "y[checked(k[checked(k0)])]: f64 += 1.0\n"));
  EXPECT_THAT(TextAfter(Pass::kCheck, Looping("nodes { scan { input: 'x' output: 'y' } }"
                                              "nodes { sort { keys { buffer: 'y' } } }")),
              HasSubstr("max_iterations 10\nbody:\nscan \"main/0\":\ny: f64[n] = scan<sum>(x)\n"
                        "sort \"main/1\":\ncall anything reads() writes(y)\n"));
}

}  // namespace
}  // namespace reprise::test
