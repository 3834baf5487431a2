// A spreadsheet's errors, such as #N/A and #REF!, stand where a value should, but start as comments do.
#pragma once

#include <string_view>

namespace warpfit::io {

bool starts_with_error_cell(std::string_view text);

/// Fails at the first line that starts with one, which would else be skipped.
void refuse_error_cells(std::string_view text);

/// As `count_records`, but with that check. The lines are then searched while they are in the cache.
std::size_t count_records_with_no_errors(std::string_view lines);

}  // namespace warpfit::io
