#include "client/cli/plot.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/axis.h"

namespace reprise::cli {
namespace {

// A panel, in pixels from its own corner. The legend is to the right of the frame.
constexpr double kWidth = 930, kTitleHeight = 40, kPanelHeight = 360;
constexpr double kLeft = 100, kRight = 690, kTop = 16, kBottom = 306;

// Okabe and Ito's palette, which stays distinct to colour-blind readers.
constexpr const char* kColours[] = {"#0072b2", "#d55e00", "#009e73",
                                    "#cc79a7", "#e69f00", "#56b4e9"};

// Cut to `longest` characters, and safe as XML text.
std::string Escape(std::string_view text, size_t longest) {
  std::string kept;
  size_t characters = 0;
  for (const char c : text) {
    const bool continues = (c & 0xC0) == 0x80;
    if (!continues && ++characters > longest) break;
    kept += absl::ascii_iscntrl(c) ? ' ' : c;
  }
  if (characters > longest) kept += "...";
  return absl::StrReplaceAll(kept, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// Some monitors of a loop, on one axis.
struct Group {
  std::vector<const Curve*> curves;
  bool linear = false;
};

// Those on a log scale share a panel. On a linear one, the largest would flatten the others.
std::vector<Group> GroupCurves(const LoopCurves& loop) {
  std::vector<Group> groups(1);
  for (const Curve& curve : loop.curves) {
    if (NeedsLinearAxis(curve)) {
      groups.push_back({{&curve}, true});
    } else {
      groups[0].curves.push_back(&curve);
    }
  }
  if (groups[0].curves.empty()) groups.erase(groups.begin());
  return groups;
}

class Panel {
 public:
  Panel(const LoopCurves& loop, const Group& group, std::string& svg)
      : loop_(loop), group_(group), axis_(group.curves, group.linear), svg_(svg) {
    for (const Curve& curve : loop.curves) last_x_ = std::max(last_x_, curve.points().back().x);
  }

  void Draw() {
    DrawAxes();
    for (const Curve* curve : group_.curves) {
      DrawCurve(*curve, kColours[(curve - loop_.curves.data()) % std::size(kColours)]);
    }
    if (zeros_) DrawKey(Zero(kKeyX + 10, key_y_), "#555", "zero");
    if (non_finite_) DrawKey(Cross(kKeyX + 10, key_y_), "#555", "not finite");
    if (gaps_) DrawKey(KeyLine(), "#555", "samples lost", kDashed);
  }

 private:
  static constexpr double kKeyX = kRight + 16;
  static constexpr std::string_view kDashed = R"( stroke-dasharray="3 4")";

  double X(int64_t x) const { return kLeft + (kRight - kLeft) * x / last_x_; }
  static double Y(double height) { return kBottom - (kBottom - kTop) * height; }

  // Pieces of a path.
  static std::string Zero(double x, double y) {
    return absl::StrFormat("M%.1f %.1fm-4 -4h8l-4 8z", x, y);
  }
  static std::string Cross(double x, double y) {
    return absl::StrFormat("M%.1f %.1fm-4 -4l8 8m0 -8l-8 8", x, y);
  }
  static std::string Dot(double x, double y) {
    return absl::StrFormat("M%.1f %.1fm-1.5 0a1.5 1.5 0 0 0 3 0a1.5 1.5 0 0 0 -3 0", x, y);
  }
  std::string KeyLine() const { return absl::StrFormat("M%g %gh20", kKeyX, key_y_); }

  void Path(std::string_view path, std::string_view colour, std::string_view style = "") {
    if (path.empty()) return;
    absl::StrAppendFormat(&svg_, "<path fill=\"none\" stroke=\"%s\"%s d=\"%s\"/>\n", colour, style,
                          path);
  }

  void Text(double x, double y, std::string_view anchor, std::string_view escaped) {
    absl::StrAppendFormat(&svg_, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y,
                          anchor, escaped);
  }

  void DrawAxes() {
    std::string grid, minor;
    for (const auto& [height, label] : axis_.ticks()) {
      absl::StrAppendFormat(label.empty() ? &minor : &grid, "M%g %.1fH%g", kLeft, Y(height),
                            kRight);
      if (!label.empty()) Text(kLeft - 8, Y(height) + 4, "end", label);
    }
    if (!axis_.offset().empty())
      Text(kLeft, kTop - 5, "start", "difference from " + axis_.offset());
    const int64_t step = std::max<int64_t>(1, std::llround(TickStep(last_x_)));
    for (int64_t x = 0; x <= last_x_; x += step) {
      absl::StrAppendFormat(&grid, "M%.1f %gV%g", X(x), kTop, kBottom);
      Text(X(x), kBottom + 20, "middle", absl::StrCat(x));
    }
    constexpr std::string_view kThin = R"( stroke-width="1")";
    Path(minor, "#f0f0f0", kThin);
    Path(grid, "#ddd", kThin);
    Path(absl::StrFormat("M%g %gH%gV%gH%gz", kLeft, kTop, kRight, kBottom, kLeft), "#555", kThin);
    Text((kLeft + kRight) / 2, kBottom + 40, "middle",
         absl::StrCat("iterations of ", Escape(loop_.name, 50),
                      loop_.nested ? ", over all its runs" : ""));
  }

  void DrawCurve(const Curve& curve, std::string_view colour) {
    const std::vector<Point>& points = curve.points();
    std::string line, lost, marks, previous;
    for (size_t i = 0; i < points.size(); ++i) {
      const Point& point = points[i];
      const double x = X(point.x);
      if (!axis_.Holds(point.value)) {
        (point.value == 0 ? zeros_ : non_finite_) = true;
        marks += point.value == 0 ? Zero(x, kBottom) : Cross(x, kTop);
        previous.clear();
        continue;
      }
      const double y = Y(axis_.Height(point.value));
      const std::string here = absl::StrFormat("%.1f %.1f", x, y);
      const bool joined = !previous.empty() && !point.after_gap;
      absl::StrAppend(&line, joined ? "L" : "M", here);
      if (!previous.empty() && point.after_gap) absl::StrAppend(&lost, "M", previous, "L", here);
      const bool goes_on =
          i + 1 < points.size() && axis_.Holds(points[i + 1].value) && !points[i + 1].after_gap;
      if (points.size() <= 50 || (!joined && !goes_on)) marks += Dot(x, y);
      previous = here;
    }
    gaps_ = gaps_ || !lost.empty();
    Path(line, colour);
    Path(lost, colour, kDashed);
    Path(marks, colour);
    DrawKey(KeyLine(), colour, Escape(curve.name(), 22));
  }

  void DrawKey(std::string_view path, std::string_view colour, std::string_view escaped,
               std::string_view style = "") {
    Path(path, colour, style);
    Text(kKeyX + 28, key_y_ + 4, "start", escaped);
    key_y_ +=
        std::min(20.0, (kPanelHeight - 2 * kTop) / static_cast<double>(group_.curves.size() + 3));
  }

  const LoopCurves& loop_;
  const Group& group_;
  const Axis axis_;
  std::string& svg_;
  int64_t last_x_ = 1;
  double key_y_ = kTop + 8;
  bool zeros_ = false;
  bool non_finite_ = false;
  bool gaps_ = false;
};

}  // namespace

std::string PlotSvg(const Curves& curves, std::string_view title) {
  std::string panels;
  double height = kTitleHeight;
  for (const LoopCurves& loop : curves.loops()) {
    for (const Group& group : GroupCurves(loop)) {
      absl::StrAppendFormat(&panels, "<g transform=\"translate(0 %g)\">\n", height);
      Panel(loop, group, panels).Draw();
      panels += "</g>\n";
      height += kPanelHeight;
    }
  }
  if (panels.empty()) {
    height += 40;
    panels = absl::StrFormat("<text x=\"%g\" y=\"56\">No monitor was sampled.</text>\n", kLeft);
  }
  return absl::StrFormat(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$g\" height=\"%2$g\" "
      "viewBox=\"0 0 %1$g %2$g\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\" "
      "stroke-width=\"1.5\" stroke-linejoin=\"round\">\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
      "<text x=\"%3$g\" y=\"28\" font-size=\"15\">%4$s</text>\n%5$s</svg>\n",
      kWidth, height, kLeft, Escape(title, 95), panels);
}

}  // namespace reprise::cli
