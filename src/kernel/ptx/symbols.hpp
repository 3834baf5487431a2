// The names in scope while a kernel is read, and the registers, constants and memory that they stand for.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "kernel/ptx/module.hpp"

namespace warpfit::ptx {

struct Symbol {
  Space space = Space::generic;  ///< Generic for a register.
  std::uint64_t value = 0;       ///< Its register or its address.
};

/// What one pair of braces declares.
struct Scope {
  std::map<std::string_view, Symbol> symbols;
  std::map<std::string_view, Type> families;  ///< Their registers are made when first used.
};

class Symbols {
 public:
  Symbols(const Module& module, Program& program) : module_(module), program_(program) {}

  void declare(const Declaration& declaration, Scope& scope, const Cursor& cursor);
  void declare_parameter(const Declaration& declaration, Scope& scope, const Cursor& cursor);

  /// From the last scope outward, and then in the module.
  std::optional<Symbol> find(std::string_view name, std::vector<Scope>& scopes, const Cursor& cursor);

  Operand constant(std::uint64_t bits);
  Operand operand_of(const Symbol& symbol);
  Operand carry();

  /// Puts dynamic shared memory after all that is static.
  void finish();

 private:
  std::uint32_t new_register(Type type);
  Symbol place(const Declaration& declaration, const Cursor& cursor);
  std::string initial_bytes(const Declaration& declaration);

  const Module& module_;
  Program& program_;
  std::map<const char*, Symbol> placed_;  ///< By where they are declared: every inlined copy shares them.
  std::map<std::uint64_t, std::uint32_t> constants_;
  std::optional<Operand> carry_;
  std::optional<Operand> dynamic_shared_;
};

}  // namespace warpfit::ptx
