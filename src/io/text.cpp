#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace warpfit::io {
namespace {

/// The length of the UTF-8 letter or sign that `text` starts with. It is 0 for other bytes, and for what
/// cannot be seen or looks like ASCII, which is often the very cause of an error.
std::size_t plain_character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead <= '~' ? 1 : 0;
  const std::size_t bytes = std::countl_one(lead);
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return 0;
  char32_t code = lead & 0x7F >> bytes;
  for (const unsigned char c : text.substr(1, bytes - 1)) {
    if (c >> 6 != 2) return 0;
    code = code << 6 | (c & 0x3F);
  }
  using Range = std::pair<char32_t, char32_t>;
  constexpr std::array plain{Range{0xA1, 0xAC},    Range{0xAE, 0x2FF},    Range{0x370, 0x61B},
                             Range{0x61D, 0x1FFF}, Range{0x3001, 0xD7FF}, Range{0x10000, 0x3FFFF}};
  const bool is_shortest = bytes == (code < 0x800 ? 2 : code < 0x10000 ? 3 : 4);
  const auto holds = [&](Range range) { return code >= range.first && code <= range.second; };
  return is_shortest && std::ranges::any_of(plain, holds) ? bytes : 0;
}

/// As classic Mac OS and its spreadsheets save them. An editor may have added a last LF.
bool lines_end_in_cr(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('\n'));
  return first.size() == text.size() || first.find('\r') < first.find_last_not_of("\r \t") + 1;
}

}  // namespace

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string shown = "'";
  for (std::size_t count = 0; count < longest && !word.empty(); ++count) {
    const std::size_t bytes = plain_character_bytes(word);
    const auto c = static_cast<unsigned char>(word[0]);
    shown +=
        bytes > 0 ? std::string(word.substr(0, bytes)) : std::string{'\\', 'x', hex[c / 16], hex[c % 16]};
    word.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return shown + (word.empty() ? "'" : "...'");
}

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

void require_text(std::string_view bytes, std::string_view name) {
  using Mistake = std::pair<std::string_view, std::string_view>;
  constexpr std::array mistakes{
      Mistake{"\xFF\xFE", "UTF-16; save it as UTF-8"},
      Mistake{"\xFE\xFF", "UTF-16; save it as UTF-8"},
      Mistake{"PK\3\4", "a zip archive, as .npz and .xlsx are too; unzip it, or save it as Matrix Market"},
      Mistake{"MATLAB 5.0", "a MATLAB file; save it as Matrix Market"},
      Mistake{"MATLAB 7.3", "a MATLAB file; save it as Matrix Market"},
      Mistake{"\x93NUMPY", "a NumPy array; save a matrix with scipy.io.mmwrite"}};
  for (const auto& [magic, cause] : mistakes) {
    if (bytes.starts_with(magic)) throw InputError(join(name, ":1: this is ", cause));
  }
}

Text::Text(std::string_view bytes) : view_(bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (view_.starts_with(byte_order_mark)) view_.remove_prefix(byte_order_mark.size());
  if (!lines_end_in_cr(view_)) return;
  const std::span<char> text = edit(view_);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && (i + 1 == text.size() || text[i + 1] != '\n')) text[i] = '\n';
  }
}

std::size_t Text::line_of(std::string_view where) const {
  const std::string_view before = view_.substr(0, where.data() - view_.data());
  const bool past_last_line = before.size() == view_.size() && view_.ends_with('\n');
  return std::ranges::count(before, '\n') + (past_last_line ? 0 : 1);
}

std::span<char> Text::edit(std::string_view part) {
  const auto offset = part.data() - view_.data();
  if (view_.data() != copy_.data()) view_ = copy_ = view_;
  return {copy_.data() + offset, part.size()};
}

}  // namespace warpfit::io
