#include "advise_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "charts.hpp"
#include "format.hpp"
#include "html.hpp"
#include "kernel/subject.hpp"

namespace warpfit::cli {
namespace {

std::string cell(const LaunchShape& shape, const Advice& advice) {
  const double slowdown = shape.prediction.middle_us() / advice.prediction.middle_us();
  const double heat = std::sqrt(std::clamp(std::log2(slowdown), 0.0, 1.0));
  return fmt::format(
      R"html(<td class="{}{}{}" style="background:hsl(20,90%,{:.0f}%)" title="{}">{:.2f}</td>)html",
      shape.block == advice.block ? "advised " : "", shape.block == advice.current.block ? "current " : "",
      shape.objection.empty() ? "" : "refused", 97 - 37 * heat,
      escaped(time_of(shape) + (shape.objection.empty() ? "" : "; " + shape.objection)), slowdown);
}

/// A table for each depth.
std::string heat_map(const Advice& advice) {
  std::array<std::set<std::int64_t>, 3> extents;
  for (const LaunchShape& shape : advice.shapes) {
    for (int axis = 0; axis < 3; ++axis) extents[axis].insert(shape.block[axis]);
  }
  std::string html;
  for (const std::int64_t z : extents[2]) {
    html += fmt::format("<table><caption>z = {}</caption><tr><th>y \\ x</th>", z);
    for (const std::int64_t x : extents[0]) html += fmt::format("<th>{}</th>", x);
    for (const std::int64_t y : extents[1]) {
      html += fmt::format("</tr>\n<tr><th>{}</th>", y);
      for (const std::int64_t x : extents[0]) {
        const auto shape = std::ranges::find(advice.shapes, Dim3{x, y, z}, &LaunchShape::block);
        html += shape == advice.shapes.end() ? "<td></td>" : cell(*shape, advice);
      }
    }
    html += "</tr></table>\n";
  }
  return "<div class=\"wide\">" + html + "</div>\n";
}

std::string section(std::string_view title, const std::vector<Reason>& reasons,
                    std::vector<std::string> items = {}) {
  for (const Reason& reason : reasons) items.push_back(to_text(reason));
  return html_section(title, html_list(items));
}

/// The advised block, the one in use, the next best few, and all that were timed.
std::string times_chart(const Advice& advice) {
  constexpr std::size_t first_few = 6;
  std::vector<TimedChoice> drawn;
  const auto add = [&](const LaunchShape& shape, const char* remark) {
    drawn.push_back({kernel::to_text(shape.block) + remark, shape.prediction, shape.measured_us});
  };
  add(advice, ", advised");
  if (advice.current.block != advice.block) add(advice.current, ", in use");
  for (const LaunchShape& shape : advice.shapes) {
    if (shape.block == advice.block || shape.block == advice.current.block || !shape.objection.empty())
      continue;
    if (drawn.size() < first_few || shape.measured_us > 0) add(shape, "");
  }
  return interval_chart(drawn);
}

}  // namespace

std::string lines_to_paste(const Advice& advice) {
  std::string lines;
  for (const auto& [name, value] : advice.macros) lines += fmt::format("#define {} {}\n", name, value);
  return lines + advice.launch_line;
}

std::string time_of(const LaunchShape& shape) {
  return fmt::format("predicted {} to {}{}", format_time(shape.prediction.low_us),
                     format_time(shape.prediction.high_us),
                     shape.measured_us > 0 ? ", measured " + format_time(shape.measured_us) : "");
}

std::string to_text(const Reason& reason) {
  return (reason.place.empty() ? "" : reason.place + ": ") + reason.cause + ": " + reason.text;
}

std::string html_report(const Advice& advice, const std::vector<Reason>& counters) {
  std::string body = fmt::format(
      "<p>On the {}, use a block of <b>{}</b>: {}.<br>In use is {}: {}.</p>\n<pre>{}</pre>\n",
      escaped(advice.device), kernel::to_text(advice.block), time_of(advice),
      kernel::to_text(advice.current.block), time_of(advice.current), escaped(lines_to_paste(advice)));
  body += section("Why", advice.reasons) + section("Hardware counters", counters) +
          section("What remains", advice.remaining);
  body += html_section("Times of the best blocks", times_chart(advice));
  body +=
      "<h2>Predicted time of each block, over the advised one's</h2>\n"
      "<p>The advised block is framed, the one in use underlined, and those refused struck out.</p>\n";
  body += heat_map(advice) + section("Check", {}, {advice.check}) + section("Notes", {}, advice.notes);
  return html_page(
      "advise " + advice.kernel, body,
      ".advised{outline:3px solid #000;outline-offset:-3px}.refused{text-decoration:line-through}"
      ".current{font-weight:bold;text-decoration:underline}");
}

}  // namespace warpfit::cli
