// What the subcommands that take a matrix share. Each input is added to the summary, and refused if `dtype`
// would lose more of it than precision.
#pragma once

#include <optional>
#include <string>

#include "io/matrix.hpp"
#include "io/vector.hpp"
#include "summary.hpp"

namespace warpfit::cli {

void add_matrix(Grammar& grammar, std::string& path);

io::Matrix read_matrix_input(const std::string& path, const std::string& dtype, Summary& summary);

/// An empty path stands for all ones, and gives nothing.
std::optional<io::Vector> read_vector_input(const std::string& key, const std::string& path,
                                            std::int64_t length, const std::string& dtype, Summary& summary);

template <class T>
io::Storage<T> values_or_ones(const std::optional<io::Vector>& vector, std::int64_t length) {
  io::Storage<T> x(length, T{1});
  if (!vector) return x;
  const io::Values& values = vector->values;
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = values.parts[i * values.parts_each()];
    if constexpr (!std::is_arithmetic_v<T>) {
      if (values.is_complex) x[i].imag(values.parts[2 * i + 1]);
    }
  }
  return x;
}

}  // namespace warpfit::cli
