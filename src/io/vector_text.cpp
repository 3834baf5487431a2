#include "io/vector_text.hpp"

#include <algorithm>
#include <atomic>
#include <complex>
#include <optional>

#include "io/chunks.hpp"
#include "io/error_cells.hpp"
#include "io/numbers.hpp"
#include "io/punctuation.hpp"
#include "io/scanner.hpp"

namespace warpfit::io {
namespace {

enum class Shape : std::uint8_t { row, column, numbered_column, complex_columns };

struct Table {
  std::string header;  ///< The line above the numbers, if it is no comment.
  std::string_view rows;
  bool has_second_column = false;  ///< Both the header and the first row have one, if only an empty cell.
};

bool has_second_column(std::string_view header, std::string_view row) {
  const std::size_t name = header.find_first_not_of(",;\" \r", header.find_first_of(",;"));
  return name != std::string_view::npos && row.find_first_of(",;") != std::string_view::npos;
}

Table split_off_header(std::string_view text, std::uint64_t length) {
  Table table;
  for (Scanner scanner(text); scanner.find_record();) {
    table.rows = scanner.rest();
    const std::string_view line = scanner.line();
    const std::string plain = blank_punctuation(line);
    const auto words = Scanner(plain).words();
    if (words.empty()) continue;
    // A value that is misspelt after two good ones makes a bad row, not a header.
    const auto bad = std::ranges::find_if_not(words, [](auto word) { return to_complex(word).has_value(); });
    const bool is_pandas_header = Scanner(line).word() == ",0";
    if (!is_pandas_header && (bad == words.end() || bad - words.begin() > 2)) {
      table.has_second_column = has_second_column(table.header, line);
      return table;
    }
    table.header = line;
  }
  if (!table.header.empty() && length > 0) {
    fail(table.rows, "no line holds only numbers; the last is ", quote(table.header));
  }
  return {.rows = text.substr(text.size())};
}

Comma meaning_of_comma(const Table& table, std::uint64_t length) {
  const auto has = [](std::string_view text, char c) { return text.find(c) != std::string_view::npos; };
  if (!has(table.rows, ',') || has(table.rows, '.')) return Comma::separator;
  if (has(table.rows, ';')) return Comma::decimal;
  if (has(table.header, ',')) return Comma::separator;
  if (count_records(table.rows) == 1) return length == 1 ? Comma::decimal : Comma::separator;
  if (!table.header.empty()) return Comma::decimal;

  // "1,5" on every line might be two columns of integers. A line with no comma rules that out, as does
  // "1,05".
  for (Scanner scanner(table.rows); scanner.find_record();) {
    const std::string_view line = scanner.line();
    const std::string_view rest = line.substr(std::min(line.find(','), line.size()));
    if (rest.empty() || (rest.size() > 2 && rest[1] == '0' && is_digit(rest[2]))) return Comma::decimal;
  }
  return Comma::separator;
}

Shape find_shape(const Table& table, std::size_t rows) {
  const std::size_t columns =
      std::max<std::size_t>(Scanner(table.rows).words().size(), table.has_second_column ? 2 : 1);
  const std::string header = blank_punctuation(lower_case(table.header));
  const auto names = Scanner(header).words();
  if (columns == 2 && names.size() == 2 && names[0].starts_with("re") && names[1].starts_with("im")) {
    return Shape::complex_columns;
  }
  if (rows == 1 && columns > 1) return Shape::row;
  if (columns == 1) return Shape::column;
  if (columns == 2 && !table.header.empty()) return Shape::numbered_column;
  fail(table.rows, "a vector is one row or one column, but this line has ", columns, " numbers",
       columns == 2 ? "; if they are one number, use a decimal point, else put the header 'real,imag' or "
                      "'index,value' above them"
                    : "");
}

void require_length(const Table& table, std::string_view where, std::size_t found, std::uint64_t length) {
  if (found == length) return;
  const bool may_be_value = found < length && !table.header.empty();
  fail(where, wrong_length(found, length),
       may_be_value ? "; " + quote(table.header) + " is not a number, and was taken for a header" : "");
}

/// Takes every value as complex, and in the end drops the imaginary parts if none was written.
class ValueReader {
 public:
  explicit ValueReader(std::size_t length) { parts_.resize(2 * length); }

  void read(std::string_view word, std::size_t index) {
    const auto real = to_real(word);
    const auto value = real ? std::complex(*real) : to_complex(word);
    if (!value) fail(word, word.empty() ? "the value is missing" : quote(word) + " is not a number");
    store(*value, index, !real);
  }

  void store(std::complex<double> value, std::size_t index, bool is_complex) {
    if (is_complex && !is_complex_) is_complex_ = true;
    parts_[2 * index] = value.real();
    parts_[2 * index + 1] = value.imag();
  }

  Vector finish() {
    if (!is_complex_) {
      for (std::size_t i = 0; i < parts_.size() / 2; ++i) parts_[i] = parts_[2 * i];
      parts_.resize(parts_.size() / 2);
    }
    return {{std::move(parts_), is_complex_}, "text"};
  }

 private:
  Storage<double> parts_;
  std::atomic<bool> is_complex_ = false;
};

Vector read_row(const Table& table, std::uint64_t length) {
  const auto words = Scanner(table.rows).words();
  require_length(table, table.rows, words.size(), length);
  ValueReader values(length);
  for (std::size_t i = 0; i < length; ++i) values.read(words[i], i);
  return values.finish();
}

Vector read_columns(std::string_view rows, const Chunks& chunks, Shape shape) {
  const std::uint64_t first_number = to_natural(Scanner(rows).word()) == 0 ? 0 : 1;
  ValueReader values(chunks.items());
  chunks.parse([&](std::string_view lines, std::size_t index) {
    for (Scanner scanner(lines); scanner.find_record(); ++index) {
      if (shape == Shape::numbered_column) {
        const std::string_view number = scanner.word();
        if (to_natural(number) != first_number + index) {
          fail(number, "of two columns the first must number the rows in order, but it has ", quote(number),
               " for ", first_number + index, "; for complex values, name the columns 'real,imag'");
        }
      }
      if (shape == Shape::complex_columns) {
        values.store({scanner.real("real part"), scanner.real("imaginary part")}, index, true);
      } else {
        values.read(scanner.word(), index);
      }
      scanner.end_record("one value");
    }
  });
  return values.finish();
}

}  // namespace

Vector read_vector_text(Text& text, std::uint64_t length) {
  Table table = split_off_header(text.view(), length);
  refuse_error_cells({text.view().begin(), table.rows.begin()});
  table.rows = remove_punctuation(text, table.rows, meaning_of_comma(table, length));
  const Chunks chunks(table.rows, count_records_with_no_errors);
  const Shape shape = find_shape(table, chunks.items());
  if (shape == Shape::row) return read_row(table, length);

  Vector vector = read_columns(table.rows, chunks, shape);
  if (chunks.items() != length)
    require_length(table, skip_records(table.rows, length), chunks.items(), length);
  return vector;
}

}  // namespace warpfit::io
