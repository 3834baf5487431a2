#include "charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "format.hpp"
#include "html.hpp"
#include "png.hpp"

namespace warpfit::cli {
namespace {

constexpr int plot_height_px = 240;
constexpr int picture_side_px = 320;

class Axis {
 public:
  /// It spans at least `low` to `high`, and ends at ticks, which are at least `finest` apart or are powers of
  /// ten.
  Axis(double low, double high, Scale scale, double finest = 1) : scale_(scale) {
    constexpr double most_steps = 5;  // Their labels must fit a telephone.
    const double least_step = std::max(finest, (place(high) - place(low)) / most_steps);
    const double power = std::pow(10, std::floor(std::log10(least_step)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= least_step) step_ = factor * power;
    }
    if (scale == Scale::logarithmic) step_ = std::ceil(least_step);
    first_ = std::floor(place(low) / step_) * step_;
    steps_ = std::max(1, static_cast<int>(std::ceil((place(high) - first_) / step_)));
  }

  [[nodiscard]] double percent(double value) const {
    return 100 * (place(value) - first_) / (step_ * steps_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> ticks(steps_ + 1);
    for (int i = 0; i <= steps_; ++i)
      ticks[i] = scale_ == Scale::linear ? first_ + i * step_ : std::pow(10, first_ + i * step_);
    return ticks;
  }

 private:
  [[nodiscard]] double place(double value) const {
    return scale_ == Scale::linear ? value : std::log10(std::clamp(value, 1e-200, 1e200));
  }

  Scale scale_;
  double first_ = 0;
  double step_ = 1;
  int steps_ = 1;
};

/// "0.01", "20k", "1e-08".
std::string tick_label(double value) {
  if (value > 0 && value < 5e-4) return fmt::format("{:.0e}", value);
  constexpr std::array suffixes{"", "k", "M", "G"};
  const int thousands = value >= 1e3 && value < 1e12 ? static_cast<int>(std::log10(value) / 3 + 1e-9) : 0;
  return fmt::format("{:.4g}{}", value / std::pow(1e3, thousands), suffixes.at(thousands));
}

std::string label_below(double percent, const std::string& text, int line = 1) {
  return fmt::format(R"(<text x="{:.2f}%" y="100%" dy="{}">{}</text>)", percent, 17 * line, escaped(text));
}

std::string level_line(double percent, std::string_view kind = "grid") {
  return fmt::format(R"(<line class="{1}" x2="100%" y1="{0:.2f}%" y2="{0:.2f}%"/>)", 100 - percent, kind);
}

std::string plot(const Axis& y, const std::string& x_name, const std::string& marks) {
  std::string grid;
  for (const double tick : y.ticks()) {
    grid +=
        level_line(y.percent(tick)) + fmt::format(R"(<text class="y" x="-6" y="{:.2f}%" dy="4">{}</text>)",
                                                  100 - y.percent(tick), tick_label(tick));
  }
  return fmt::format("<div class=\"plot\"><svg height=\"{}\">{}\n{}{}</svg></div>\n", plot_height_px, grid,
                     marks, label_below(50, x_name, 2));
}

/// The places, in order, of the values that outline the series.
std::vector<std::size_t> outline(std::span<const double> values, Scale scale) {
  constexpr std::size_t most_stretches = 300;
  const std::size_t stretch = values.size() / most_stretches + 1;
  std::vector<std::size_t> places;
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    std::size_t least = SIZE_MAX;
    std::size_t greatest = SIZE_MAX;
    for (std::size_t i = first; i < std::min(first + stretch, values.size()); ++i) {
      if (!std::isfinite(values[i]) || (scale == Scale::logarithmic && values[i] <= 0)) continue;
      if (least == SIZE_MAX || values[i] < values[least]) least = i;
      if (greatest == SIZE_MAX || values[i] >= values[greatest]) greatest = i;
    }
    if (least != SIZE_MAX) places.push_back(std::min(least, greatest));
    if (least != greatest) places.push_back(std::max(least, greatest));
  }
  return places;
}

std::string interval_row(const TimedChoice& choice, bool is_chosen, const Axis& x) {
  const Prediction& time = choice.prediction;
  std::string marks;
  for (const double tick : x.ticks())
    marks += fmt::format(R"(<line x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)", x.percent(tick));
  constexpr double least_width = 0.6;
  marks += fmt::format(
      R"svg(<rect x="{:.2f}%" y="50%" width="{:.2f}%" height="12" rx="2" transform="translate(0 -6)"/>)svg",
      x.percent(time.low_us), std::max(x.percent(time.high_us) - x.percent(time.low_us), least_width));
  std::string words =
      escaped(format_time(time.low_us) + " to " + format_time(time.high_us) + ", " + time.limit);
  if (choice.measured_us > 0) {
    marks += fmt::format(R"(<circle cx="{:.2f}%" cy="50%" r="5"/>)", x.percent(choice.measured_us));
    words += "<br><b>measured " + format_time(choice.measured_us) + "</b>";
  }
  return fmt::format(
      "<div class=\"interval{}\"><span>{}</span><svg height=\"30\">{}</svg><small>{}</small></div>\n",
      is_chosen ? " chosen" : "", escaped(choice.name), marks, words);
}

}  // namespace

std::string bar_chart(const std::vector<Bar>& bars, const std::string& x_name, Scale scale) {
  if (bars.empty()) return {};
  const Axis y(scale == Scale::linear ? 0 : 1, std::ranges::max(bars, {}, &Bar::height).height, scale);
  constexpr double least_height = 1.5;  // On a logarithmic scale a count of 1 has none.
  constexpr std::size_t most_labels = 6;
  const double width = 100.0 / static_cast<double>(bars.size());
  std::string marks;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const double middle = (static_cast<double>(i) + 0.5) * width;
    if (i % ((bars.size() - 1) / most_labels + 1) == 0) marks += label_below(middle, bars[i].label);
    if (bars[i].height <= 0) continue;
    const double height = std::max(y.percent(bars[i].height), least_height);
    marks += fmt::format(
        "<rect x=\"{:.2f}%\" y=\"{:.2f}%\" width=\"{:.2f}%\" height=\"{:.2f}%\"><title>{}</title></rect>\n",
        middle - 0.4 * width, 100 - height, 0.8 * width, height, escaped(bars[i].hint));
  }
  return plot(y, x_name, marks);
}

std::string line_chart(std::span<const double> values, double first, const std::string& x_name, Scale scale,
                       double goal) {
  const std::vector<std::size_t> places = outline(values, scale);
  if (places.empty()) return {};
  double low = scale == Scale::linear ? 0 : goal > 0 ? goal : HUGE_VAL;
  double high = goal;
  for (const std::size_t i : places) {
    low = std::min(low, values[i]);
    high = std::max(high, values[i]);
  }
  const Axis x(first, first + static_cast<double>(values.size() - 1), Scale::linear);
  const Axis y(low, high, scale);
  std::string marks = goal > 0 ? level_line(y.percent(goal), "goal") : "";
  for (const double tick : x.ticks()) marks += label_below(x.percent(tick), tick_label(tick));
  const auto point = [&](std::size_t i) {
    return fmt::format("{:.2f},{:.2f} ", x.percent(first + static_cast<double>(i)),
                       100 - y.percent(values[i]));
  };
  std::string points = point(places[0]);  // Twice, so that a lone point shows.
  for (const std::size_t i : places) points += point(i);
  marks +=
      R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points=")" + points + "\"/></svg>\n";
  return plot(y, x_name, marks);
}

std::string interval_chart(const std::vector<TimedChoice>& choices) {
  double low_us = HUGE_VAL;
  double high_us = 0;
  for (const TimedChoice& choice : choices) {
    for (const double us : {choice.prediction.low_us, choice.prediction.high_us, choice.measured_us}) {
      if (us > 0) low_us = std::min(low_us, us);
      high_us = std::max(high_us, us);
    }
  }
  constexpr double widest_linear = 20;  // Past this ratio, the best would be crowded at the left.
  const Axis x = high_us > widest_linear * low_us ? Axis(low_us, high_us, Scale::logarithmic)
                                                  : Axis(0, high_us, Scale::linear, 1e-3);
  std::string html;
  for (const TimedChoice& choice : choices) html += interval_row(choice, &choice == choices.data(), x);
  html += R"(<div class="interval"><span></span><svg height="20">)";
  for (const double us : x.ticks()) {
    const std::string label = us == 0 ? "0" : us < 1e6 ? format_time(us) : tick_label(us / 1e6) + " s";
    html += fmt::format(R"(<text x="{:.2f}%" y="16">{}</text>)", x.percent(us), label);
  }
  return html + "</svg></div>\n";
}

std::string density_picture(std::span<const std::uint64_t> counts, std::uint32_t columns, double aspect,
                            const std::string& description) {
  // Even a single entry must show, so the shades start well away from white.
  constexpr int shades = 15;
  constexpr std::array<double, 3> palest{150, 186, 228};
  constexpr std::array<double, 3> darkest{8, 40, 92};
  std::vector<Colour> palette{{255, 255, 255}};
  for (int shade = 0; shade < shades; ++shade) {
    Colour& colour = palette.emplace_back();
    for (int part = 0; part < 3; ++part)
      colour[part] = std::lround(std::lerp(palest[part], darkest[part], shade / (shades - 1.0)));
  }
  const double fullest = std::log(std::ranges::max(counts));
  std::vector<std::uint8_t> dots(counts.size());
  std::ranges::transform(counts, dots.begin(), [&](std::uint64_t count) {
    return count == 0 ? 0 : fullest == 0 ? shades : 1 + std::lround((shades - 1) * std::log(count) / fullest);
  });
  return fmt::format("<img alt=\"{}\" style=\"width:{:.0f}px;aspect-ratio:{:.3f}\" src=\"{}\">\n",
                     escaped(description), picture_side_px * std::min(aspect, 1.0), aspect,
                     png_url(dots, columns, palette));
}

}  // namespace warpfit::cli
