#include "html.hpp"

#include "core/words.hpp"

namespace warpfit::cli {
namespace {

/// Charts place their marks by percentages and keep their text at the page's size, so they suit any width.
constexpr std::string_view style = R"css(
:root{--ink:#1c2430;--soft:#5a6575;--line:#dfe3e9;--mark:#1f5fa8;--pale:#9dbde2;--hot:#c8420b}
body{font:15px/1.5 system-ui,sans-serif;max-width:66em;margin:2em auto;padding:0 1em;color:var(--ink);background:#fff;overflow-wrap:anywhere}
h1{font-size:1.6em;line-height:1.2}
h2{font-size:1.2em;margin:1.8em 0 .6em;padding-bottom:.2em;border-bottom:1px solid var(--line)}
h3{font-size:1em;margin:0 0 .6em}
p{white-space:pre-line}
pre{background:#f4f6f8;padding:1em;overflow:auto}
summary{cursor:pointer;color:var(--mark)}
details{margin-top:1em}
figcaption,small,dt,caption{color:var(--soft)}
figcaption{font-size:.9em;margin-top:.5em}
.wide{overflow-x:auto}
table{border-collapse:collapse;margin:.6em 0;font-variant-numeric:tabular-nums}
td,th{padding:.25em .7em;text-align:right;white-space:nowrap;border-bottom:1px solid var(--line)}
caption,th:first-child{text-align:left}
tr+tr th{font-weight:normal}
dl div{display:flex;gap:1em;break-inside:avoid}
dd{margin:0}
.facts dt{flex:0 0 4.2em}
.numbers{columns:18em;column-gap:3em;font-variant-numeric:tabular-nums}
.numbers div{justify-content:space-between;padding:.15em 0;border-bottom:1px solid var(--line)}
.numbers dd{white-space:nowrap}
.figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,19em),1fr));gap:2em 2.5em}
figure{margin:0;break-inside:avoid}
figure img{display:block;box-sizing:border-box;max-width:100%;border:1px solid var(--soft);image-rendering:pixelated}
svg{display:block;width:100%;overflow:visible}
text{font-size:12px;fill:var(--soft);text-anchor:middle}
line{stroke:var(--line)}
rect{fill:var(--mark)}
circle{fill:var(--hot);stroke:#fff;stroke-width:1.5}
polyline{fill:none;stroke:var(--mark);stroke-width:1.5;stroke-linejoin:round;stroke-linecap:round;vector-effect:non-scaling-stroke}
.plot{padding:.5em 1em 2.7em 2.8em}
.plot .y{text-anchor:end}
.plot .goal{stroke:var(--hot);stroke-dasharray:4 3}
.interval{display:grid;grid-template-columns:minmax(0,10fr) minmax(0,10fr) minmax(0,7fr);gap:0 2em;align-items:center}
.interval svg{height:100%;min-height:2.2em}
.interval rect{fill:var(--pale)}
.interval b{color:var(--hot);font-weight:normal}
.interval.chosen>span{font-weight:bold}
.interval.chosen rect{fill:var(--mark)}
@media(max-width:46em){
.interval{display:block;margin-bottom:.6em}
.interval svg{height:1.4em;min-height:0;width:calc(100% - 3em);margin:0 1.5em}
}
)css";

std::string html_pairs(std::string_view kind, const std::vector<Fact>& facts) {
  std::string html = join("<dl class=\"", kind, "\">\n");
  for (const auto& [name, text] : facts)
    html += "<div><dt>" + escaped(name) + "</dt><dd>" + escaped(text) + "</dd></div>\n";
  return html + "</dl>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += is_markup ? "&#" + std::to_string(c) + ';' : std::string(1, c);
  }
  return html;
}

std::string html_page(std::string_view title, std::string_view body_html, std::string_view more_style) {
  constexpr std::string_view head = R"html(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
)html";
  return join(head, "<title>warpfit ", escaped(title), "</title><style>", style, more_style,
              "</style></head>\n<body><h1>", escaped(title), "</h1>\n", body_html, "</body></html>\n");
}

std::string html_section(std::string_view title, std::string_view content_html) {
  return content_html.empty() ? "" : join("<h2>", escaped(title), "</h2>\n", content_html);
}

std::string html_paragraph(std::string_view text) { return "<p>" + escaped(text) + "</p>\n"; }

std::string html_list(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += "<li>" + escaped(item) + "</li>\n";
  return html.empty() ? "" : "<ul>\n" + html + "</ul>\n";
}

std::string html_figure(std::string_view title, std::string_view chart_html, std::string_view caption) {
  return join("<figure><h3>", escaped(title), "</h3>\n", chart_html, "<figcaption>", escaped(caption),
              "</figcaption></figure>\n");
}

std::string html_figures(std::string_view figures_html) {
  return figures_html.empty() ? "" : join("<div class=\"figures\">\n", figures_html, "</div>\n");
}

std::string html_details(std::string_view title, std::string_view content_html) {
  return join("<details><summary>", escaped(title), "</summary>\n", content_html, "</details>\n");
}

std::string html_table(const Table& table) {
  std::string html = "<div class=\"wide\"><table>\n";
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      const bool is_heading = &row == table.data() || &cell == row.data();
      html += is_heading ? "<th>" + escaped(cell) + "</th>" : "<td>" + escaped(cell) + "</td>";
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string html_facts(const std::vector<Fact>& facts) { return html_pairs("facts", facts); }

std::string html_numbers(const std::vector<Fact>& numbers) { return html_pairs("numbers", numbers); }

}  // namespace warpfit::cli
