#include "client/cli/plot.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace reprise::cli {
namespace {

// A panel, in pixels from its own corner. The legend is to the right of the frame.
constexpr double kWidth = 900, kTitleHeight = 40, kPanelHeight = 360;
constexpr double kLeft = 70, kRight = 660, kTop = 16, kBottom = 306;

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

// The least of 1, 2, 5, 10, 20... that crosses `span` in at most eight steps.
int64_t TickStep(int64_t span) {
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t step : {power, 2 * power, 5 * power}) {
      if (step * 8 >= span) return step;
    }
  }
}

bool OnScale(double value) { return std::isfinite(value) && value != 0; }

class Panel {
 public:
  Panel(const LoopCurves& loop, std::string& svg) : loop_(loop), svg_(svg) {
    double low = std::numeric_limits<double>::infinity(), high = -low;
    for (const Curve& curve : loop.curves) {
      for (const Point& point : curve.points()) {
        last_x_ = std::max(last_x_, point.x);
        if (!OnScale(point.value)) continue;
        low = std::min(low, std::log10(std::abs(point.value)));
        high = std::max(high, std::log10(std::abs(point.value)));
      }
    }
    if (low > high) return;
    low_decade_ = static_cast<int>(std::floor(low));
    high_decade_ = std::max(low_decade_ + 1, static_cast<int>(std::ceil(high)));
  }

  void Draw() {
    DrawAxes();
    for (size_t i = 0; i < loop_.curves.size(); ++i) {
      DrawCurve(loop_.curves[i], kColours[i % std::size(kColours)]);
    }
    if (zeros_) DrawKey(Zero(kKeyX + 10, key_y_), "#555", "zero");
    if (non_finite_) DrawKey(Cross(kKeyX + 10, key_y_), "#555", "not finite");
    if (gaps_) DrawKey(KeyLine(), "#555", "samples lost", kDashed);
  }

 private:
  static constexpr double kKeyX = kRight + 16;
  static constexpr std::string_view kDashed = R"( stroke-dasharray="3 4")";

  double X(int64_t x) const { return kLeft + (kRight - kLeft) * x / last_x_; }
  double Y(double decades) const {
    return kBottom - (kBottom - kTop) * (decades - low_decade_) / (high_decade_ - low_decade_);
  }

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
    const int64_t decade_step = TickStep((high_decade_ - low_decade_ + 1) / 2);
    for (int decade = low_decade_; decade <= high_decade_; ++decade) {
      if (decade % decade_step != 0) continue;
      absl::StrAppendFormat(&grid, "M%g %.1fH%g", kLeft, Y(decade), kRight);
      Text(kLeft - 8, Y(decade) + 4, "end", decade == 0 ? "1" : absl::StrCat("1e", decade));
      if (decade == high_decade_ || high_decade_ - low_decade_ > 4) continue;
      for (int digit = 2; digit < 10; ++digit) {
        absl::StrAppendFormat(&minor, "M%g %.1fH%g", kLeft, Y(decade + std::log10(digit)), kRight);
      }
    }
    for (int64_t x = 0; x <= last_x_; x += TickStep(last_x_)) {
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
      if (!OnScale(point.value)) {
        (point.value == 0 ? zeros_ : non_finite_) = true;
        marks += point.value == 0 ? Zero(x, kBottom) : Cross(x, kTop);
        previous.clear();
        continue;
      }
      const double y = Y(std::log10(std::abs(point.value)));
      const std::string here = absl::StrFormat("%.1f %.1f", x, y);
      const bool joined = !previous.empty() && !point.after_gap;
      absl::StrAppend(&line, joined ? "L" : "M", here);
      if (!previous.empty() && point.after_gap) absl::StrAppend(&lost, "M", previous, "L", here);
      const bool goes_on =
          i + 1 < points.size() && OnScale(points[i + 1].value) && !points[i + 1].after_gap;
      if (points.size() <= 50 || (!joined && !goes_on)) marks += Dot(x, y);
      previous = here;
    }
    gaps_ = gaps_ || !lost.empty();
    Path(line, colour);
    Path(lost, colour, kDashed);
    Path(marks, colour);
    const std::string name = Escape(curve.name(), 22);
    DrawKey(KeyLine(), colour, curve.negative() ? "|" + name + "|" : name);
  }

  void DrawKey(std::string_view path, std::string_view colour, std::string_view escaped,
               std::string_view style = "") {
    Path(path, colour, style);
    Text(kKeyX + 28, key_y_ + 4, "start", escaped);
    key_y_ +=
        std::min(20.0, (kPanelHeight - 2 * kTop) / static_cast<double>(loop_.curves.size() + 3));
  }

  const LoopCurves& loop_;
  std::string& svg_;
  int64_t last_x_ = 1;
  int low_decade_ = 0;
  int high_decade_ = 1;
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
    absl::StrAppendFormat(&panels, "<g transform=\"translate(0 %g)\">\n", height);
    Panel(loop, panels).Draw();
    panels += "</g>\n";
    height += kPanelHeight;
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
