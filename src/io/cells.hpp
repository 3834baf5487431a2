// The cells of one line of a table. A separator of ' ' stands for any run of blanks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpfit::io {

/// Views into the line, with no blanks or quotes round them. A quote within a cell is still doubled.
using Row = std::vector<std::string_view>;

/// Replaces `row` by the cells of `line`. Returns false if a quote is never closed.
/// Between blanks, a # or % that stands alone ends the line, as does the { of NetworkX's attributes.
bool split_row(std::string_view line, char separator, Row& row);

Row split_row(std::string_view line, char separator);

/// The number of cells up to the last that is not empty.
std::size_t used_cells(const Row& row);

std::size_t filled_cells(const Row& row);

/// The text that a cell stands for.
std::string unescape(std::string_view cell);

/// Whether a spreadsheet would take the text for a formula, or it would pass for such a text with its
/// apostrophe.
bool needs_apostrophe(std::string_view text);

/// Appends text as a CSV cell, with an apostrophe before it if it needs one.
void append_cell(std::string& out, std::string_view text);

}  // namespace warpfit::io
