#include "io/cells.hpp"

#include <algorithm>

#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace warpfit::io {
namespace {

/// From just inside a quote, to the quote that closes it or to the end.
const char* find_closing_quote(const char* at, const char* end) {
  for (at = std::find(at, end, '"'); end - at >= 2 && at[1] == '"';) at = std::find(at + 2, end, '"');
  return at;
}

std::string_view trim(const char* first, const char* last) {
  while (first != last && is_blank(*first)) ++first;
  while (first != last && is_blank(last[-1])) --last;
  return {first, last};
}

bool ends_row(const char* at, const char* end, std::size_t cells) {
  if (at == end) return true;
  return cells >= 2 && (*at == '{' || (starts_comment(*at) && (at + 1 == end || is_blank(at[1]))));
}

}  // namespace

bool split_row(std::string_view line, char separator, Row& row) {
  row.clear();
  const bool by_blanks = separator == ' ';
  const auto ends_cell = [&](char c) { return by_blanks ? is_blank(c) : c == separator; };
  const char* const end = line.end();
  for (const char* at = line.begin();; ++at) {
    while (at != end && is_blank(*at) && (by_blanks || *at != separator)) ++at;
    if (by_blanks && ends_row(at, end, row.size())) return true;
    const char* first = at;
    const bool is_quoted = at != end && *at == '"';
    if (is_quoted) at = find_closing_quote(at + 1, end);
    if (is_quoted && at == end) return false;
    const char* close = at;
    while (at != end && !ends_cell(*at)) ++at;
    row.push_back(is_quoted && trim(close + 1, at).empty() ? trim(first + 1, close) : trim(first, at));
    if (at == end) return true;
  }
}

Row split_row(std::string_view line, char separator) {
  Row row;
  split_row(line, separator, row);
  return row;
}

std::size_t used_cells(const Row& row) {
  std::size_t used = row.size();
  while (used > 0 && row[used - 1].empty()) --used;
  return used;
}

std::size_t filled_cells(const Row& row) { return row.size() - std::ranges::count(row, ""); }

std::string unescape(std::string_view cell) {
  std::string text(cell);
  for (std::size_t at = 0; (at = text.find("\"\"", at)) != std::string::npos;) text.erase(at++, 1);
  return text;
}

bool needs_apostrophe(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  const bool is_negative_number =
      text.size() > 1 && text[0] == '-' && std::ranges::all_of(text.substr(1), is_digit);
  return text.find_first_of("=+-@") == 0 && !is_negative_number;
}

void append_cell(std::string& out, std::string_view text) {
  const bool needs_quotes = text.find_first_of(",;\t\"\r") != text.npos || text.find_first_of("#%") == 0;
  if (needs_quotes) out += '"';
  if (needs_apostrophe(text)) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (needs_quotes) out += '"';
}

}  // namespace warpfit::io
