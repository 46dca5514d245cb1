// What becomes of samples: the history, the thinned curves and the plot.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include "client/cli/curves.h"
#include "client/cli/history.h"
#include "client/cli/plot.h"

namespace reprise::cli {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::Not;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Curves CurvesOf(const std::vector<double>& values) {
  Curves curves;
  int64_t iteration = 0;
  for (const double value : values) curves.Add({"solve", iteration++, {}, {{"r", value}}});
  return curves;
}

TEST(HistoryTest, FlagsGapsAndPlacesNestedLoops) {
  const std::string path = testing::TempDir() + "history.csv";
  History history(path, /*kept_rows=*/0);
  history.Add({"outer", 0, {}, {{"a", 0.1}}});
  history.Add({"inner", 7, {3, 5}, {{"b", -std::nan("")}, {"c", -kInfinity}}, 12});
  history.Finish();
  std::ifstream file(path);
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>(file), {}),
            "loop,outer_iterations,iteration,monitor,value,dropped_before\n"
            "\"outer\",,0,\"a\",0.1,0\n"
            "\"inner\",3 5,7,\"b\",nan,12\n"
            "\"inner\",3 5,7,\"c\",-inf,0\n");
}

TEST(HistoryTest, NamesStayText) {
  EXPECT_EQ(CsvText("a,\"b\""), R"("a,""b""")");
  for (const std::string name : {"=1+1", "+x", "-x", "@x", "\t=x"}) {
    EXPECT_EQ(CsvText(name), "\"'" + name + "\"");
  }
}

TEST(CurvesTest, ThinningKeepsEndsSpikesAndGaps) {
  constexpr int64_t kLast = 1000000;
  Curve curve("r");
  for (int64_t x = 0; x <= kLast; ++x) {
    const double value = x == 1234   ? 1e9
                         : x == 1236 ? 0
                         : x == 1237 ? std::nan("")
                                     : 2 + std::sin(x);
    curve.Add({x, value, x == 500000});
  }
  const std::vector<Point>& points = curve.points();
  EXPECT_LE(points.size(), Curve::kMaxPoints);
  EXPECT_EQ(points.front().x, 0);
  EXPECT_EQ(points.back().x, kLast);
  EXPECT_THAT(points,
              AllOf(Contains(FieldsAre(1234, 1e9, false)), Contains(FieldsAre(1236, 0, false)),
                    Contains(FieldsAre(1237, IsNan(), false))));
  EXPECT_EQ(std::ranges::count(points, true, &Point::after_gap), 1);
}

TEST(CurvesTest, AnInnerLoopCountsOnAndAGapReachesEveryCurve) {
  Curves curves;
  curves.Add({"inner", 0, {0}, {{"r", 1}}});
  curves.Add({"inner", 4, {0}, {{"r", 2}}});
  curves.Add({"outer", 1, {}, {{"s", 3}}, /*dropped=*/2});
  curves.Add({"inner", 5, {1}, {{"r", 4}}});
  EXPECT_THAT(curves.loops()[0].curves[0].points(),
              ElementsAre(FieldsAre(0, 1, false), FieldsAre(4, 2, false), FieldsAre(9, 4, true)));
  EXPECT_THAT(PlotSvg(curves, ""), HasSubstr(">samples lost<"));
}

TEST(CurvesTest, ThinningKeepsANegativeValue) {
  Curve curve("e");
  for (int64_t x = 0; x < 100000; ++x) curve.Add({x, x == 77 ? -2 : 2 + std::sin(x)});
  EXPECT_THAT(curve.points(), Contains(FieldsAre(77, -2, false)));
}

TEST(PlotTest, TwoDecadesOrMoreAreLogarithmic) {
  EXPECT_THAT(PlotSvg(CurvesOf({1, 1e-4, 1e-8}), "cg"),
              AllOf(HasSubstr("M100.0 16.0L395.0 161.0L690.0 306.0"), HasSubstr(">1e-8<")));
  EXPECT_THAT(PlotSvg(CurvesOf({1, 10, 100}), ""),
              HasSubstr("M100.0 306.0L395.0 161.0L690.0 16.0"));
}

TEST(PlotTest, LessIsLinear) {
  EXPECT_THAT(PlotSvg(CurvesOf({0.3, 0.15, 0}), ""),
              AllOf(HasSubstr("M100.0 16.0L395.0 161.0L690.0 306.0"), HasSubstr(">0.25<"),
                    Not(HasSubstr(">zero<"))));
  EXPECT_THAT(PlotSvg(CurvesOf({5, 5}), ""), HasSubstr("M100.0 161.0L690.0 161.0"));
}

TEST(PlotTest, AnEnergyKeepsItsSignInAPanelOfItsOwn) {
  Curves curves;
  curves.Add({"step", 0, {}, {{"energy", 400}, {"error", 1}}});
  curves.Add({"step", 1, {}, {{"energy", 0}, {"error", 1e-2}}});
  curves.Add({"step", 2, {}, {{"energy", -400}, {"error", 1e-8}}});
  EXPECT_THAT(PlotSvg(curves, ""),
              AllOf(HasSubstr("M100.0 16.0L395.0 161.0L690.0 306.0"), HasSubstr(">-400<"),
                    HasSubstr(">energy<"), HasSubstr(">1e-8<"), HasSubstr("height=\"760\"")));
}

TEST(PlotTest, ADriftInTheLastDigitsIsShown) {
  EXPECT_THAT(PlotSvg(CurvesOf({-1234.5, -1234.5 + 3.5e-9}), ""),
              AllOf(HasSubstr(">difference from -1234.5"), HasSubstr(">3e-09<")));
}

TEST(PlotTest, ValuesOffTheScaleAreMarked) {
  const auto finite = AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf")));
  EXPECT_THAT(PlotSvg(CurvesOf({1e308, 5e-324, 0, std::nan(""), kInfinity}), ""),
              AllOf(HasSubstr(">zero<"), HasSubstr(">not finite<"), finite));
  for (const std::vector<double>& values : std::vector<std::vector<double>>{
           {0}, {-kInfinity}, {1.7e308, -1.7e308}, {5e-324, 1e-323}, {1, 1 + 2.3e-16}}) {
    EXPECT_THAT(PlotSvg(CurvesOf(values), ""), finite) << values[0];
  }
  EXPECT_THAT(PlotSvg(CurvesOf({}), ""), HasSubstr("No monitor was sampled"));
}

TEST(PlotTest, NamesAreEscaped) {
  Curves curves;
  curves.Add({"a<b", 0, {}, {{"x&\1y", 1}}});
  EXPECT_THAT(PlotSvg(curves, "</text>"),
              AllOf(HasSubstr("a&lt;b"), HasSubstr("x&amp; y"), HasSubstr("&lt;/text&gt;")));
}

}  // namespace
}  // namespace reprise::cli
