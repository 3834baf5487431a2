#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/host_memory.hpp"
#include "io/assembly.hpp"
#include "io/numbers.hpp"
#include "io/punctuation.hpp"
#include "io/scanner.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

template <class T>
void convert(std::string_view data, bool swap, Storage<double>& parts) {
  for (double& part : parts) {
    std::array<char, sizeof(T)> bytes{};
    data.copy(bytes.data(), sizeof(T));
    if (swap) std::ranges::reverse(bytes);
    part = static_cast<double>(std::bit_cast<T>(bytes));
    data.remove_prefix(sizeof(T));
  }
}

struct Dtype {
  std::string_view name;
  void (*convert)(std::string_view, bool, Storage<double>&);
};

constexpr std::array dtypes{Dtype{"f8", convert<double>},        Dtype{"f4", convert<float>},
                            Dtype{"c16", convert<double>},       Dtype{"c8", convert<float>},
                            Dtype{"i8", convert<std::int64_t>},  Dtype{"i4", convert<std::int32_t>},
                            Dtype{"i2", convert<std::int16_t>},  Dtype{"i1", convert<std::int8_t>},
                            Dtype{"u8", convert<std::uint64_t>}, Dtype{"u4", convert<std::uint32_t>},
                            Dtype{"u2", convert<std::uint16_t>}, Dtype{"u1", convert<std::uint8_t>},
                            Dtype{"b1", convert<std::uint8_t>}};

std::string_view take(std::string_view& bytes, std::size_t count, std::string_view what) {
  if (bytes.size() < count) throw InputError(join("the file ends within its ", what));
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string_view take_header(std::string_view& bytes) {
  const int version = static_cast<unsigned char>(take(bytes, magic.size() + 2, "header")[magic.size()]);
  if (version < 1 || version > 3) throw InputError(join(".npy version ", version, " is not supported"));
  const std::string_view length = take(bytes, version == 1 ? 2 : 4, "header");
  std::size_t count = 0;
  for (std::size_t i = length.size(); i-- > 0;) count = count << 8 | static_cast<unsigned char>(length[i]);
  return take(bytes, count, "header");
}

/// The value of a key, which is a string or a tuple, without its quotes or parentheses.
std::string_view look_up(std::string_view header, std::string_view key) {
  const std::size_t open = header.find_first_not_of(": ", header.find(':', header.find(key)));
  const std::size_t close = open < header.size() ? header.find_first_of("'\")", open + 1) : open;
  if (close == std::string_view::npos || header[open] == '[') {
    throw InputError(join("the header has no ", key, " of a plain array"));
  }
  return header.substr(open + 1, close - open - 1);
}

std::uint64_t read_length(std::string_view shape) {
  const std::string sizes = blank_punctuation(shape);
  std::uint64_t length = 1;
  for (const std::string_view word : Scanner(sizes).words()) {
    const auto size = to_natural(word);
    if (!size || (*size != 1 && length != 1))
      throw InputError(join("shape ", quote(shape), " is not a vector's"));
    length *= *size;
  }
  return length;
}

const Dtype& find_dtype(std::string_view descr) {
  const auto* dtype = std::ranges::find(dtypes, descr.substr(descr.empty() ? 0 : 1), &Dtype::name);
  if (dtype == dtypes.end()) {
    throw InputError(
        join("dtype ", quote(descr), " is not supported; save the array as float64 or complex128"));
  }
  return *dtype;
}

/// `bytes` must hold exactly `length` values.
Vector read_values(std::string_view bytes, std::string_view descr, std::uint64_t length) {
  const Dtype& dtype = find_dtype(descr);
  const std::uint64_t bytes_each = to_natural(dtype.name.substr(1)).value_or(0);
  const std::uint64_t present = std::min<std::uint64_t>(length, bytes.size() + 1);  // Cannot overflow.
  const std::string_view data = take(bytes, present * bytes_each, "data");
  if (!bytes.empty()) throw InputError(join(bytes.size(), " bytes follow the array"));

  Vector vector{{.is_complex = dtype.name[0] == 'c'}, join("NumPy ", descr)};
  const std::size_t parts = length * vector.values.parts_each();
  require_host_memory(static_cast<double>(parts * sizeof(double)), "the array");
  vector.values.parts.resize(parts);
  dtype.convert(data, descr[0] == (native_order == '<' ? '>' : '<'), vector.values.parts);
  return vector;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(magic); }

Vector read_npy(std::string_view bytes, std::uint64_t length) {
  const std::string_view header = take_header(bytes);
  const std::string_view descr = look_up(header, "descr");
  find_dtype(descr);
  const std::uint64_t found = read_length(look_up(header, "shape"));
  if (found != length) throw InputError(wrong_length(found, length));
  return read_values(bytes, descr, length);
}

Matrix read_npy_matrix(std::string_view bytes) {
  const std::string_view header = take_header(bytes);
  const std::string_view shape = look_up(header, "shape");
  const std::string sizes = blank_punctuation(shape);
  Scanner scanner(sizes);
  if (Scanner(sizes).words().size() != 2)
    throw InputError(join("shape ", quote(shape), " is not a matrix's"));
  Matrix matrix{.is_dense = true};
  matrix.rows = read_dimension(scanner, "number of rows");
  matrix.columns = read_dimension(scanner, "number of columns");
  const std::uint64_t entries = dense_values(matrix.rows, matrix.columns, Symmetry::general);
  Vector vector = read_values(bytes, look_up(header, "descr"), entries);
  matrix.values = std::move(vector.values);
  matrix.format = std::move(vector.format);
  allocate_entries(matrix, entries, Symmetry::general);

  const bool by_columns = header.find("True") != std::string_view::npos;  // Of fortran_order.
  auto& outer = by_columns ? matrix.column_indices : matrix.row_indices;
  auto& inner = by_columns ? matrix.row_indices : matrix.column_indices;
  const std::uint32_t inner_size = by_columns ? matrix.rows : matrix.columns;
  for (std::size_t k = 0, i = 0; k < entries; ++i) {
    for (std::uint32_t j = 0; j < inner_size; ++j, ++k) {
      outer[k] = i;
      inner[k] = j;
    }
  }
  return matrix;
}

RawArray read_npy_raw(std::string_view bytes) {
  if (!is_npy(bytes)) throw InputError("this is not a .npy file");
  const std::string_view header = take_header(bytes);
  const std::string_view descr = look_up(header, "descr");
  const auto bytes_each = to_natural(descr.substr(std::min<std::size_t>(2, descr.size())));
  if (!bytes_each || (descr[0] != native_order && descr[0] != '|')) {
    throw InputError(join("dtype ", quote(descr), " is not a number in this machine's byte order"));
  }
  const std::string sizes = blank_punctuation(look_up(header, "shape"));
  auto expected = static_cast<double>(*bytes_each);
  for (const std::string_view word : Scanner(sizes).words()) expected *= to_real(word).value_or(-1);
  if (expected != static_cast<double>(bytes.size()))
    throw InputError("the data are not as long as the shape says");
  return {descr.substr(1), bytes};
}

std::string npy_header(char kind, std::size_t bytes_each, std::size_t length,
                       std::optional<std::size_t> columns) {
  constexpr std::size_t total_bytes = 128;  // Holds any length, and keeps the data aligned to 64.
  constexpr char header_bytes = total_bytes - magic.size() - 4;
  std::string header =
      join(magic, '\1', '\0', header_bytes, '\0', "{'descr': '", native_order, kind, bytes_each,
           "', 'fortran_order': False, 'shape': (", length, ',', columns ? join(' ', *columns) : "", "), }");
  header.resize(total_bytes - 1, ' ');
  return header + '\n';
}

}  // namespace warpfit::io
