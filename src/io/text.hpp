// The text of a file, and errors that point into it. A reader never counts lines: it throws a position, and
// the line is found afterwards. So the number is right however the text was shared among threads.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/words.hpp"
#include "warpfit/error.hpp"

namespace warpfit::io {

struct ParseError : InputError {
  ParseError(std::string_view position, const std::string& cause) : InputError(cause), where(position) {}

  std::string_view where;
};

using warpfit::join;

/// `where` is a view into the text.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view where, const Parts&... cause) {
  throw ParseError(where, join(cause...));
}

/// A word of the file for a message: in quotes, short, and with what the eye could miss escaped.
std::string quote(std::string_view word);

std::string lower_case(std::string_view word);

/// Refuses, by name, the binary formats that people take for readable ones.
void require_text(std::string_view bytes, std::string_view name);

/// Lines that end in LF or CR LF, with no byte-order mark. It borrows the bytes until it has to change them.
class Text {
 public:
  explicit Text(std::string_view bytes);
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  [[nodiscard]] std::string_view view() const { return view_; }

  /// Counts from 1. The end of the text belongs to its last line.
  [[nodiscard]] std::size_t line_of(std::string_view where) const;

  /// Makes `part`, a view into the text, writable. Other views into the text no longer count as positions.
  std::span<char> edit(std::string_view part);

 private:
  std::string_view view_;
  std::string copy_;
};

/// Returns `work()`, and puts the name of a file before the cause of an error.
template <class Work>
auto with_name(std::string_view name, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(join(name, ": ", error.what()));
  } catch (const LimitError& error) {
    throw LimitError(join(name, ": ", error.what()));
  }
}

/// Returns `read(text)`, and puts the file's name and the line before the cause of an error.
template <class Read>
auto read_text(std::string_view bytes, std::string_view name, const Read& read) {
  require_text(bytes, name);
  Text text(bytes);
  try {
    return read(text);
  } catch (const ParseError& error) {
    throw InputError(join(name, ':', text.line_of(error.where), ": ", error.what()));
  } catch (const LimitError& error) {
    throw LimitError(join(name, ": ", error.what()));
  }
}

}  // namespace warpfit::io
