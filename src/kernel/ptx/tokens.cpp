#include "kernel/ptx/tokens.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

#include "kernel/ptx/reals.hpp"
#include "warpfit/error.hpp"

namespace warpfit::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

std::size_t word_length(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size()) {
    const bool exponent_sign = end > 1 && is_digit(text[0]) && (text[end] == '-' || text[end] == '+') &&
                               (text[end - 1] | ' ') == 'e' &&
                               text.find_first_not_of("0123456789.") == end - 1;
    if (in_word(text[end]) || exponent_sign) {
      ++end;
    } else if (text.substr(end).starts_with("::")) {
      end += 2;
    } else {
      break;
    }
  }
  return end;
}

std::size_t length_through(std::string_view text, std::size_t from, std::string_view last) {
  const std::size_t at = text.find(last, from);
  return at == std::string_view::npos ? text.size() : at + last.size();
}

template <class T, class... Base>
std::optional<T> whole_word(std::string_view word, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base...);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> to_integer(std::string_view word) {
  if (word.ends_with('U')) word.remove_suffix(1);
  if (word.size() < 2 || word[0] != '0') return whole_word<std::uint64_t>(word, 10);
  const char prefix = static_cast<char>(word[1] | ' ');
  if (prefix == 'x' || prefix == 'b')
    return whole_word<std::uint64_t>(word.substr(2), prefix == 'x' ? 16 : 2);
  return whole_word<std::uint64_t>(word, 8);
}

std::string shown(std::string_view word) {
  std::string text(word.substr(0, 40));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return word.empty() ? "the end" : "'" + text + "'";
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int line = 1;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = length_through(text, 2, "\n");
    } else if (text.starts_with("/*")) {
      length = length_through(text, 2, "*/");
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      length = text[0] == '"' ? length_through(text, 1, "\"") : std::max<std::size_t>(1, word_length(text));
      tokens.push_back({text.substr(0, length), line});
    }
    line += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
    text.remove_prefix(length);
  }
  tokens.push_back({{}, line});
  return tokens;
}

std::string_view Cursor::take() {
  if (peek().empty()) fail("the PTX ends too soon");
  return at_++->text;
}

bool Cursor::accept(std::string_view text) {
  if (peek() != text) return false;
  take();
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) fail("expected " + shown(text) + ", but found " + shown(peek()));
}

std::uint64_t Cursor::take_count(std::uint64_t most) {
  const auto count = to_integer(peek());
  if (!count || *count > most)
    fail("expected a number up to " + std::to_string(most) + ", but found " + shown(peek()));
  take();
  return *count;
}

bool Cursor::at_literal() const { return peek() == "-" || (!peek().empty() && is_digit(peek()[0])); }

std::uint64_t Cursor::take_literal(Type type) {
  const bool negative = accept("-");
  const std::string_view word = peek();
  const bool is_single = word.starts_with("0f") || word.starts_with("0F");
  std::optional<double> real;
  if (is_single || word.starts_with("0d") || word.starts_with("0D")) {
    const Type written = is_single ? Type::f32 : Type::f64;
    if (const auto bits = whole_word<std::uint64_t>(word.substr(2), 16)) {
      take();
      const std::uint64_t value = *bits ^ (std::uint64_t{negative} << (bits_of(written) - 1));
      return is_float(type) && type != written ? from_real(to_real(value, written), type) : value;
    }
  } else if (const auto integer = to_integer(word)) {
    take();
    const std::uint64_t value = negative ? -*integer : *integer;
    return type >= Type::f32 ? from_real(static_cast<double>(static_cast<std::int64_t>(value)), type) : value;
  } else {
    real = whole_word<double>(word);
  }
  if (!real) fail("expected a number, but found " + shown(word));
  take();
  return from_real(negative ? -*real : *real, is_float(type)        ? type
                                              : bits_of(type) == 64 ? Type::f64
                                                                    : Type::f32);
}

void Cursor::skip_line(int line) {
  while (!peek().empty() && at_->line == line) take();
}

void Cursor::skip_past(std::string_view text) {
  while (take() != text) {
  }
}

void Cursor::skip_braces() {
  expect("{");
  for (int depth = 1; depth > 0;) {
    const std::string_view word = take();
    depth += static_cast<int>(word == "{") - static_cast<int>(word == "}");
  }
}

void Cursor::fail(const std::string& cause) const {
  throw InputError(*file_ + ':' + std::to_string(line()) + ": " + cause);
}

std::optional<int> position_among(std::string_view words, std::string_view word) {
  for (int position = 0; !words.empty(); ++position) {
    const std::size_t length = std::min(words.find(' '), words.size());
    if (words.substr(0, length) == word) return position;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return std::nullopt;
}

std::optional<Type> type_named(std::string_view word) {
  if (const auto at = position_among("b8 b16 b32 b64", word)) return static_cast<Type>(*at + 2);
  const auto at = position_among("pred u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f16x2 bf16x2 f32 f64", word);
  return at ? std::optional(static_cast<Type>(*at + 1)) : std::nullopt;
}

std::optional<Space> space_named(std::string_view word) {
  if (word == "shared::cta") return Space::shared;
  if (word == "param::entry" || word == "param::func") return Space::parameter;
  const auto at = position_among("global shared local const param", word);
  return at ? std::optional(static_cast<Space>(*at + 1)) : std::nullopt;
}

}  // namespace warpfit::ptx
