#include "io/error_cells.hpp"

#include <algorithm>

#include "io/scanner.hpp"
#include "io/text.hpp"

namespace warpfit::io {

bool starts_with_error_cell(std::string_view text) {
  if (!text.starts_with('#')) return false;
  // In any language: #VALUE!, #WERT!, #NAME?, #DIV/0!, #N/A, #N/D, #NV.
  const std::size_t end = std::min(text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1), text.size());
  const std::string_view name = text.substr(1, end - 1);
  const std::string_view rest = text.substr(end);
  const bool ends_cell = rest.empty() || std::string_view(",;\t\r\n").find(rest[0]) != std::string_view::npos;
  if (name == "N" || name == "DIV") return rest.starts_with('/');
  return name == "NV" ? ends_cell : !name.empty() && (rest.starts_with('!') || rest.starts_with('?'));
}

void refuse_error_cells(std::string_view text) {
  for (std::size_t at = text.find('#'); at != text.npos; at = text.find('#', at + 1)) {
    if ((at > 0 && text[at - 1] != '\n') || !starts_with_error_cell(text.substr(at))) continue;
    const std::string_view cell = text.substr(at, text.find_first_of(",; \t\r\n", at) - at);
    fail(cell, quote(cell), " is a spreadsheet's error; put a blank after the # if it starts a comment");
  }
}

std::size_t count_records_with_no_errors(std::string_view lines) {
  refuse_error_cells(lines);
  return count_records(lines);
}

}  // namespace warpfit::io
