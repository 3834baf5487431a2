#include "advise_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernel/subject.hpp"
#include "summary.hpp"

namespace warpfit::cli {
namespace {

constexpr std::string_view style =
    "body{font:15px/1.5 system-ui,sans-serif;max-width:60em;margin:2em auto;padding:0 "
    "1em;color:#222;background:#fff}"
    "table{border-collapse:collapse;margin:1em 0}caption{text-align:left}"
    "td,th{padding:.3em .7em;text-align:right;white-space:nowrap}"
    "pre{background:#f3f3f3;padding:1em;overflow:auto}.advised{outline:3px solid #000;outline-offset:-3px}"
    ".current{font-weight:bold;text-decoration:underline}.refused{text-decoration:line-through}";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                         : fmt::format("&#{};", int{c});
  return html;
}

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
  return html;
}

std::string section(std::string_view title, const std::vector<Reason>& reasons,
                    std::vector<std::string> items = {}) {
  for (const Reason& reason : reasons) items.push_back(to_text(reason));
  std::string html;
  for (const std::string& item : items) html += "<li>" + escaped(item) + "</li>\n";
  return items.empty() ? "" : fmt::format("<h2>{}</h2>\n<ul>\n{}</ul>\n", title, html);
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

std::string html_report(const Advice& advice) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>warpfit: "
      "{0}</title><style>{1}</style></head>\n"
      "<body><h1>{0}</h1>\n<p>On the {2}, use a block of <b>{3}</b>: {4}.<br>In use is {5}: "
      "{6}.</p>\n<pre>{7}</pre>\n{8}{9}"
      "<h2>Predicted time of each block, over the advised one's</h2>\n"
      "<p>The advised block is framed, the one in use underlined, and those that were refused struck "
      "out.</p>\n{10}{11}{12}</body></html>\n",
      escaped(advice.kernel), style, escaped(advice.device), kernel::to_text(advice.block), time_of(advice),
      kernel::to_text(advice.current.block), time_of(advice.current), escaped(lines_to_paste(advice)),
      section("Why", advice.reasons), section("What remains", advice.remaining), heat_map(advice),
      section("Check", {}, {advice.check}), section("Notes", {}, advice.notes));
}

}  // namespace warpfit::cli
