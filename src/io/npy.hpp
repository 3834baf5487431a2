// NumPy's .npy: a magic string, a version, the header's length, a header that is a Python dictionary, the
// data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/vector.hpp"

namespace warpfit::io {

bool is_npy(std::string_view bytes);

/// Booleans, integers, floats or complex numbers in either byte order, with at most one axis longer than 1.
Vector read_npy(std::string_view bytes, std::uint64_t length);

/// An array of two axes, with every entry stored.
Matrix read_npy_matrix(std::string_view bytes);

struct RawArray {
  std::string_view dtype;  ///< "f4", "i8".
  std::string_view data;
};

/// The elements of an array of any shape, as they lie in the file. They must be in this machine's byte order.
RawArray read_npy_raw(std::string_view bytes);

/// What precedes `length` values of one axis, or so many rows of `columns`. `kind` is 'f', 'c' or 'i'.
std::string npy_header(char kind, std::size_t bytes_each, std::size_t length,
                       std::optional<std::size_t> columns = {});

}  // namespace warpfit::io
