// PTX as words, strings and single marks. An opcode with all its modifiers is one word.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/ptx/program.hpp"

namespace warpfit::ptx {

struct Token {
  std::string_view text;  ///< Empty only at the end.
  int line = 0;
};

/// The last token is the end.
std::vector<Token> tokenize(std::string_view text);

/// A position among tokens. Taking the end is an error, so every loop over tokens stops.
class Cursor {
 public:
  Cursor(const Token* at, const std::string& file) : at_(at), file_(&file) {}

  [[nodiscard]] std::string_view peek() const { return at_->text; }
  [[nodiscard]] int line() const { return at_->line; }

  std::string_view take();
  bool accept(std::string_view text);
  void expect(std::string_view text);

  /// A whole number from 0 to `most`.
  std::uint64_t take_count(std::uint64_t most);

  /// A literal with its sign, as the bits of a `type`.
  std::uint64_t take_literal(Type type);
  [[nodiscard]] bool at_literal() const;

  void skip_line(int line);
  void skip_past(std::string_view text);

  /// From an opening brace to just after its partner.
  void skip_braces();

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  const Token* at_;
  const std::string* file_;
};

/// Of a word without its dot.
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

/// The position of `word` among the space-separated `words`.
std::optional<int> position_among(std::string_view words, std::string_view word);

}  // namespace warpfit::ptx
