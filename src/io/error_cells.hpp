// A spreadsheet's errors, such as #N/A and #REF!, stand where a value should, but start as comments do.
#pragma once

#include <string_view>

namespace warpfit::io {

bool starts_with_error_cell(std::string_view text);

/// Fails at the first line that starts with one, which would else be skipped.
void refuse_error_cells(std::string_view text);

}  // namespace warpfit::io
