#include "kernel/expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "kernel/ptx/tokens.hpp"
#include "warpfit/error.hpp"

namespace warpfit::kernel {
namespace {

constexpr std::size_t longest_expression = 1000;  // Bounds the depth of recursion.

class Evaluator {
 public:
  Evaluator(std::string_view text, const Names& names) : whole_(text), rest_(trimmed(text)), names_(names) {}

  Number all() {
    if (whole_.size() > longest_expression) throw InputError("an expression is too long");
    const Number number = sum();
    if (!rest_.empty()) fail("cannot read '" + std::string(rest_) + "'");
    return number;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("in '" + std::string(whole_) + "': " + cause);
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = trimmed(rest_.substr(taken.size()));
    return taken;
  }

  bool accept(char mark) { return rest_.starts_with(mark) && !take(1).empty(); }

  void expect(char mark) {
    if (!accept(mark)) fail(std::string("expected '") + mark + "'");
  }

  Number sum() {
    Number left = product();
    while (rest_.starts_with('+') || rest_.starts_with('-')) {
      const int sign = take(1) == "+" ? 1 : -1;
      const Number right = product();
      left = {left.value + sign * right.value, left.is_integer && right.is_integer};
    }
    return left;
  }

  Number product() {
    Number left = factor();
    while (rest_.find_first_of("*/%") == 0) {
      const char op = take(1)[0];
      const Number right = factor();
      if (op != '*' && right.value == 0) fail("a division by zero");
      left.is_integer &= right.is_integer && (op != '/' || ceilings_ == 0);
      left.value = op == '*'   ? left.value * right.value
                   : op == '/' ? left.value / right.value
                               : std::fmod(left.value, right.value);
      if (left.is_integer) left.value = std::trunc(left.value);
    }
    return left;
  }

  Number factor() {
    if (accept('-')) {
      const Number number = factor();
      return {-number.value, number.is_integer};
    }
    if (accept('(')) return closed(sum());
    if (rest_.find_first_of("0123456789.") == 0) return literal();
    const std::string_view name = take_name();
    if (accept('(')) return closed(call(name));
    if (const auto known = names_.find(name); known != names_.end()) return known->second;
    if (name == "true" || name == "false" || name == "nullptr") return {name == "true" ? 1.0L : 0.0L};
    std::string known;
    for (const auto& [other, number] : names_) known += (known.empty() ? "; the names are " : ", ") + other;
    fail(name.empty() ? "expected a number or a name" : std::string(name) + " is not known" + known);
  }

  Number closed(Number number) {
    expect(')');
    return number;
  }

  std::string_view take_name() {
    return take(std::ranges::find_if(rest_, [](char c) { return !in_identifier(c) && c != '.'; }) -
                rest_.begin());
  }

  Number literal() {
    const char* end = rest_.data() + rest_.size();
    const bool is_hex = rest_.starts_with("0x");
    std::uint64_t integer = 0;
    double real = 0;
    const auto as_integer = std::from_chars(rest_.data() + (is_hex ? 2 : 0), end, integer, is_hex ? 16 : 10);
    const auto as_real = std::from_chars(rest_.data(), rest_.data() + rest_.size(), real);
    const bool is_integer = as_integer.ec == std::errc() && as_integer.ptr >= as_real.ptr;
    if (!is_integer && as_real.ec != std::errc()) fail("a number is out of range");
    take((is_integer ? as_integer.ptr : as_real.ptr) - rest_.data());
    accept(is_integer ? 'u' : 'f');
    return {is_integer ? static_cast<long double>(integer) : real, is_integer};
  }

  Number call(std::string_view name) {
    if (name == "sizeof") {
      const std::string_view type = take_name();
      const auto at = ptx::position_among("char bool short half int float long double", type);
      if (!at) fail("the size of " + std::string(type) + " is not known");
      return {std::ldexp(1.0L, *at / 2)};
    }
    ceilings_ += name == "ceil" ? 1 : 0;
    const Number first = sum();
    if (name == "ceil") {
      --ceilings_;
      return {std::ceil(first.value)};
    }
    if (name != "min" && name != "max") fail("the functions are ceil, min, max and sizeof");
    expect(',');
    const Number second = sum();
    return (first.value < second.value) == (name == "min") ? first : second;
  }

  std::string_view whole_;
  std::string_view rest_;
  const Names& names_;
  int ceilings_ = 0;
};

}  // namespace

Number evaluate(std::string_view expression, const Names& names) {
  return Evaluator(expression, names).all();
}

std::int64_t evaluate_count(std::string_view expression, const Names& names, std::int64_t least,
                            std::int64_t most) {
  const long double value = evaluate(expression, names).value;
  if (!(value >= least && value <= most) || value != std::trunc(value)) {
    throw InputError("'" + std::string(expression) + "' must be a whole number from " +
                     std::to_string(least) + " to " + std::to_string(most));
  }
  return static_cast<std::int64_t>(value);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> parts;
  if (trimmed(text).empty()) return parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && depth == 0)) {
      parts.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    } else if (const std::size_t at = std::string_view("([{<)]}>").find(text[i]);
               at != std::string_view::npos) {
      depth += at < 4 ? 1 : -1;
    }
  }
  return parts;
}

bool in_identifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace warpfit::kernel
