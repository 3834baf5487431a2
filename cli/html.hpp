// The frame and the plain parts of every report. A report is one page that needs no other file and no script.
// Parameters are text, which is escaped here, unless their names end in `html`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpfit::cli {

std::string escaped(std::string_view text);

std::string html_page(std::string_view title, std::string_view body_html, std::string_view more_style = {});

/// Nothing if there is no content.
std::string html_section(std::string_view title, std::string_view content_html);

/// Its lines stay lines.
std::string html_paragraph(std::string_view text);

/// Nothing if there are no items.
std::string html_list(const std::vector<std::string>& items);

std::string html_figure(std::string_view title, std::string_view chart_html, std::string_view caption);

/// Sets them side by side where the page is wide enough.
std::string html_figures(std::string_view figures_html);

/// Shut until the reader opens it.
std::string html_details(std::string_view title, std::string_view content_html);

/// The first row is the heading, and each row starts with its name.
using Table = std::vector<std::vector<std::string>>;

std::string html_table(const Table& table);

struct Fact {
  std::string name;
  std::string text;
};

/// For sentences.
std::string html_facts(const std::vector<Fact>& facts);

/// For numbers, which go in columns.
std::string html_numbers(const std::vector<Fact>& numbers);

}  // namespace warpfit::cli
