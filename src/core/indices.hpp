// The two ways of saying which row or vertex each entry belongs to: an index for each, or offsets of groups.
// Results lie in this side's memory. The converter owns them, unless they are the caller's own arrays.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/convert.hpp"

namespace warpfit::WARPFIT_SIDE {

/// The message of the InputError for the first wrong number, from its place and its value.
using Complaint = std::function<std::string(const std::string& place, const std::string& value)>;

/// Integers that start at 0, never fall, and end at `entries`.
const std::int64_t* validated_offsets(Converter& converter, Array array, std::int64_t entries,
                                      const Complaint& complaint);

/// Integers from 0 up to `size`.
const std::uint32_t* validated_indices(Converter& converter, Array array, std::int64_t size,
                                       const Complaint& complaint);

const std::uint32_t* indices_from_offsets(Converter& converter, const std::int64_t* offsets,
                                          std::int64_t size, std::int64_t entries);

const std::int64_t* offsets_from_indices(Converter& converter, const std::uint32_t* sorted,
                                         std::int64_t entries, std::int64_t size);

/// Whether the entries ascend by row, and within a row by column. Waits for the stream.
bool in_order(Stream stream, const std::uint32_t* row, const std::uint32_t* column, std::int64_t entries);

}  // namespace warpfit::WARPFIT_SIDE
