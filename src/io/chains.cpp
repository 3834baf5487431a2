#include "io/chains.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "chain/batch.hpp"
#include "io/chunks.hpp"
#include "io/error_cells.hpp"
#include "io/numbers.hpp"
#include "io/scanner.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

constexpr std::string_view times_sign = "\xC3\x97";

/// The length of the separator that `text` starts with, or 0. Brackets and quotes only dress a list.
std::size_t separator_at(std::string_view text) {
  if (is_digit(text.front())) return 0;
  if (text.starts_with(times_sign)) return times_sign.size();
  return std::string_view(" \t\r,;xX[]()\"").find(text.front()) == std::string_view::npos ? 0 : 1;
}

std::string_view without_comment(std::string_view line) {
  const std::size_t start = std::min(line.find('#'), line.size());
  return starts_with_error_cell(line.substr(start)) ? line : line.substr(0, start);
}

/// The words of a line, up to any comment.
class Words {
 public:
  explicit Words(std::string_view line) {
    line = without_comment(line);
    while (!line.empty()) {
      std::size_t length = 0;
      while (length < line.size() && separator_at(line.substr(length)) == 0) ++length;
      if (length > 0) words_.push_back(line.substr(0, length));
      line.remove_prefix(length > 0 ? length : separator_at(line));
    }
  }

  [[nodiscard]] std::size_t size() const { return words_.size(); }
  std::string_view operator[](std::size_t i) const { return words_[i]; }

  /// What stands between word i and the one before.
  [[nodiscard]] std::string_view gap(std::size_t i) const { return {words_[i - 1].end(), words_[i].begin()}; }

  [[nodiscard]] std::string_view with_previous(std::size_t i) const {
    return {words_[i - 1].begin(), words_[i].end()};
  }

  /// As in "40x2, 2x50": the shapes of the matrices, which give each inner dimension twice.
  [[nodiscard]] bool are_shapes() const {
    if (size() < 4 || size() % 2 != 0) return false;
    for (std::size_t i = 1; i < size(); ++i) {
      const bool is_times = gap(i).find_first_of("xX\xC3") != std::string_view::npos;
      if (is_times != (i % 2 == 1)) return false;
    }
    return true;
  }

 private:
  std::vector<std::string_view> words_;
};

/// Refuses a line in which a separator may be part of a number, or a number is left out.
void require_plain_gaps(std::string_view line, const Words& words) {
  if (std::string_view(line.begin(), words[0].begin()).find_first_of(",;") != std::string_view::npos) {
    fail(line, "a dimension is missing before ", quote(words[0]));
  }
  bool mixed = false;
  bool has_columns = false;  // As where a comma is the decimal sign.
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view gap = words.gap(i);
    if (gap.find_first_of("[]()") != std::string_view::npos) {
      fail(gap, "a list ends within ", quote(words.with_previous(i)),
           "; write one chain a line, as 40 2 50 or as 40x2, 2x50");
    }
    if (std::ranges::count(gap, ',') + std::ranges::count(gap, ';') > 1 ||
        std::ranges::count(gap, '\t') > 1) {
      fail(gap, "a dimension is missing in ", quote(words.with_previous(i)));
    }
    mixed = mixed || gap != ",";
    has_columns = has_columns || std::ranges::any_of(gap, [](char c) { return c == ';' || c == '\t'; });
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool is_group = words[i].size() == 3 && std::ranges::all_of(words[i], is_digit);
    const bool after_comma = words.gap(i) == ",";
    if ((is_group && words[i].front() == '0') || (after_comma && (has_columns || (is_group && mixed)))) {
      fail(words[i], quote(words.with_previous(i)),
           " may be one number or two; write plain digits, with one kind of separator");
    }
  }
}

std::uint64_t to_dimension(std::string_view word) {
  if (word.size() > 4 && word.size() < 8 && word[word.size() - 4] == '.' &&
      std::ranges::all_of(word.substr(word.size() - 3), is_digit)) {
    fail(word, quote(word), " may be a fraction or thousands; write plain digits");
  }
  if (const auto dimension = to_natural(word)) return *dimension;
  const auto real = to_real(word);
  fail(word, "the dimension ", quote(word),
       !real || std::isnan(*real) ? " is not a number"
       : *real < 0                ? " is negative"
       : *real >= 0x1p64          ? " is too large: the limit is 2^64 - 1"
       : *real >= 0x1p53          ? " is not exact; write plain digits"
                                  : " is not a whole number");
}

/// The fast path, for digits between one kind of separator. It adds nothing if it returns false.
bool read_plain_line(std::string_view line, std::vector<std::uint64_t>& dimensions) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::size_t before = dimensions.size();
  const char separator = line.find(',') == line.npos ? ' ' : ',';
  for (const char* at = line.begin(); at != line.end() && *at != '0'; ++at) {
    const auto [next, error] = std::from_chars(at, line.end(), dimensions.emplace_back());
    if (error != std::errc() || (next != line.end() && *next != separator)) break;
    if (next == line.end()) return true;
    at = next;
  }
  dimensions.resize(before);
  return false;
}

void read_any_line(std::string_view line, std::vector<std::uint64_t>& dimensions) {
  const Words words(line);
  if (words.size() == 0) return;
  require_plain_gaps(line, words);
  const bool shapes = words.are_shapes();
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::uint64_t dimension = to_dimension(words[i]);
    if (!shapes || i == 0 || i % 2 == 1) {
      dimensions.push_back(dimension);
    } else if (dimension != dimensions.back()) {
      fail(words[i], "matrix ", i / 2, " has ", dimensions.back(), " columns, and the next has ", dimension,
           " rows");
    }
  }
}

/// A line with no words adds nothing.
void read_line(std::string_view line, Chains& chains) {
  if (!read_plain_line(line, chains.dimensions)) read_any_line(line, chains.dimensions);
  const auto added = std::span(chains.dimensions).subspan(chains.offsets.back());
  if (added.empty()) return;
  if (added.size() < 2) fail(line, "a chain needs at least two dimensions, all on one line");
  if (chain::width_of(added) == chain::Width::too_wide) fail(line, chain::too_wide_cause);
  chains.offsets.push_back(chains.dimensions.size());
}

Chains joined(const std::vector<Chains>& parts) {
  Chains all;
  all.dimensions.reserve(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(),
                                               [](const Chains& part) { return part.dimensions.size(); }));
  for (const Chains& part : parts) {
    for (std::size_t c = 1; c <= part.size(); ++c)
      all.offsets.push_back(all.dimensions.size() + part.offsets[c]);
    all.dimensions.insert(all.dimensions.end(), part.dimensions.begin(), part.dimensions.end());
  }
  return all;
}

/// Skips a title and a header, in which no word starts as a number does. It skips nothing if that is all
/// there is.
std::string_view without_titles(std::string_view text) {
  for (Scanner scanner(text); !scanner.rest().empty();) {
    const std::string_view rest = scanner.rest();
    const Words words(scanner.line());
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (is_digit(words[i][0]) || words[i][0] == '#' || to_real(words[i])) return rest;
    }
  }
  return text;
}

Chains read_lines(Text& text) {
  const Chunks chunks(without_titles(text.view()), [](std::string_view) { return 1; });
  std::vector<Chains> parts(chunks.items());
  chunks.parse([&](std::string_view lines, std::size_t chunk) {
    Chains part;  // Its own, and not in a cache line with another thread's.
    for (Scanner scanner(lines); !scanner.rest().empty();) read_line(scanner.line(), part);
    parts[chunk] = std::move(part);
  });
  Chains chains = joined(parts);
  if (chains.size() == 0) fail(text.view(), "there is no chain: a line needs at least two dimensions");
  return chains;
}

}  // namespace

Chains read_chains(std::string_view bytes, std::string_view name) {
  return read_text(bytes, name, read_lines);
}

Chains chain_of(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += word + ' ';
  std::ranges::replace(line, '\n', ' ');
  Text text(line);
  return read_lines(text);
}

}  // namespace warpfit::io
