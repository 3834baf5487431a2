#include "matrix_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "files.hpp"
#include "warpfit/error.hpp"

namespace warpfit::cli {
namespace {

void require_fit(const io::Values& values, const std::string& path, const std::string& dtype) {
  if (values.is_complex && dtype.starts_with('f')) {
    throw InputError(fmt::format("{}: the values are complex, and {} is real; use --dtype c128 or c64",
                                 input_name(path), dtype));
  }
  if (dtype != "f32" && dtype != "c64") return;
  const auto overflow = std::ranges::find_if(
      values.parts, [](double part) { return std::isfinite(part) && std::isinf(static_cast<float>(part)); });
  if (overflow == values.parts.end()) return;
  throw InputError(fmt::format("{}: the value {} overflows single precision; leave out --dtype for double",
                               input_name(path), *overflow));
}

}  // namespace

void add_matrix(Grammar& grammar, std::string& path) {
  grammar.file("matrix", path, "Matrix Market, Harwell-Boeing or Rutherford-Boeing; - is standard input")
      .required();
}

io::Matrix read_matrix_input(const std::string& path, const std::string& dtype, Summary& summary) {
  const ReadClock clock;
  io::Matrix matrix = load_matrix(path);
  summary.add_input("matrix", path, matrix.format,
                    fmt::format("{} x {}, {} entries", matrix.rows, matrix.columns, matrix.entries()),
                    {{"rows", matrix.rows}, {"columns", matrix.columns}, {"entries", matrix.entries()}},
                    clock);
  require_fit(matrix.values, path, dtype);
  return matrix;
}

std::optional<io::Vector> read_vector_input(const std::string& key, const std::string& path,
                                            std::int64_t length, const std::string& dtype, Summary& summary) {
  if (path.empty()) {
    summary.add(key, "all ones", nullptr);
    return std::nullopt;
  }
  io::Vector vector = load_vector(path, length);
  require_fit(vector.values, path, dtype);
  summary.add(key, fmt::format("{} ({})", input_name(path), vector.format),
              {{"file", path}, {"format", vector.format}});
  return vector;
}

}  // namespace warpfit::cli
