// The outline of a PTX module: its declarations, and where each function's body starts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/ptx/tokens.hpp"

namespace warpfit::ptx {

struct Declaration {
  std::string_view name;
  Space space = Space::generic;  ///< Generic for a register.
  Type type = Type::none;
  std::uint64_t alignment = 1;
  std::uint64_t bytes = 0;
  bool is_array = false;
  bool is_family = false;  ///< %r<9> declares %r0 to %r8.
  std::optional<Cursor> initializer;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::int64_t most_threads = 1024;
  Dim3 required_block{};
  std::optional<Cursor> body;  ///< At its opening brace.
};

/// It borrows the text and the name.
struct Module {
  Module(std::string_view text, const std::string& name);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  std::vector<Token> tokens;
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Declaration> variables;
  std::map<std::uint64_t, std::string_view> files;
};

bool starts_declaration(std::string_view word);

/// One statement, through its semicolon.
std::vector<Declaration> read_declarations(Cursor& cursor);

}  // namespace warpfit::ptx
