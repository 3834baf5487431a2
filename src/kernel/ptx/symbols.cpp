#include "kernel/ptx/symbols.hpp"

#include <bit>

#include "core/arithmetic.hpp"

namespace warpfit::ptx {
namespace {

// CUDA's own limits.
constexpr std::uint64_t most_local_bytes = 512 << 10;
constexpr std::uint64_t most_shared_bytes = 256 << 10;
constexpr std::uint64_t most_parameter_bytes = 32 << 10;

constexpr std::size_t most_variables = 1 << 10;
constexpr std::uint64_t dynamic_address = ~std::uint64_t{0};  // Until the static ones are all known.

std::uint64_t reserve(std::uint64_t& used, const Declaration& declaration, std::uint64_t most,
                      const Cursor& cursor) {
  const auto start = static_cast<std::uint64_t>(round_up(used, declaration.alignment));
  used = start + declaration.bytes;
  if (used > most) cursor.fail("the variables take more than " + std::to_string(most) + " bytes");
  return start;
}

Variable variable_of(const Declaration& declaration) {
  return {.name = std::string(declaration.name),
          .type = declaration.type,
          .bytes = declaration.bytes,
          .is_array = declaration.is_array};
}

}  // namespace

std::uint32_t Symbols::new_register(Type type) {
  program_.registers.push_back(type);
  return program_.registers.size() - 1;
}

void Symbols::declare(const Declaration& declaration, Scope& scope, const Cursor& cursor) {
  if (declaration.is_family) {
    scope.families[declaration.name] = declaration.type;
  } else if (declaration.space == Space::generic) {
    scope.symbols[declaration.name] = {Space::generic, new_register(declaration.type)};
  } else if (declaration.space == Space::local || declaration.space == Space::parameter) {
    scope.symbols[declaration.name] = {declaration.space == Space::local ? Space::local : Space::frame,
                                       reserve(program_.local_bytes, declaration, most_local_bytes, cursor)};
  } else {
    scope.symbols[declaration.name] = place(declaration, cursor);
  }
}

void Symbols::declare_parameter(const Declaration& declaration, Scope& scope, const Cursor& cursor) {
  std::vector<Variable>& parameters = program_.parameters;
  std::uint64_t used = parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
  parameters.push_back(variable_of(declaration));
  parameters.back().offset = reserve(used, declaration, most_parameter_bytes, cursor);
  scope.symbols[declaration.name] = {Space::parameter, region_address(0) + parameters.back().offset};
}

Symbol Symbols::place(const Declaration& declaration, const Cursor& cursor) {
  const auto [known, is_new] = placed_.try_emplace(declaration.name.data(), Symbol{declaration.space});
  Symbol& symbol = known->second;
  if (!is_new) return symbol;
  if (declaration.space == Space::shared) {
    symbol.value = declaration.bytes == 0
                       ? dynamic_address
                       : reserve(program_.shared_bytes, declaration, most_shared_bytes, cursor);
    return symbol;
  }
  if (declaration.space != Space::global && declaration.space != Space::constant) {
    cursor.fail("a variable outside a function must be global, constant or shared");
  }
  const std::size_t index = program_.variables.size();
  if (index == most_variables) cursor.fail("the kernel uses too many variables");
  symbol.value = region_address(index + 1);
  program_.variables.push_back(variable_of(declaration));
  std::string initial = initial_bytes(declaration);  // May place more variables.
  Variable& variable = program_.variables[index];
  variable.bytes = std::max<std::uint64_t>(variable.bytes, initial.size());
  variable.initial = std::move(initial);
  return symbol;
}

std::string Symbols::initial_bytes(const Declaration& declaration) {
  std::string bytes;
  if (!declaration.initializer) return bytes;
  for (Cursor cursor = *declaration.initializer; !cursor.accept(";");) {
    if (position_among("{ } ,", cursor.peek())) {
      cursor.take();
      continue;
    }
    const auto take_address = [&] {
      const bool wrapped = cursor.accept("generic") && cursor.accept("(");
      const auto target = module_.variables.find(cursor.take());
      if (wrapped) cursor.expect(")");
      const std::uint64_t address =
          target == module_.variables.end() ? 0 : place(target->second, cursor).value;
      return address + (cursor.accept("+") ? cursor.take_literal(Type::s64) : 0);
    };
    std::uint64_t value = cursor.at_literal() ? cursor.take_literal(declaration.type) : take_address();
    if (cursor.accept("(")) {  // 0xFF00(generic(x)) is the second byte of an address.
      value = (take_address() & value) >> (std::countr_zero(value) % 64);
      cursor.expect(")");
    }
    bytes.append(reinterpret_cast<const char*>(&value), bytes_of(declaration.type));
  }
  return bytes;
}

std::optional<Symbol> Symbols::find(std::string_view name, std::vector<Scope>& scopes, const Cursor& cursor) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) return found->second;
    if (const auto family = scope->families.find(stem); family != scope->families.end()) {
      return scope->symbols[name] = {Space::generic, new_register(family->second)};
    }
  }
  const auto variable = module_.variables.find(name);
  return variable == module_.variables.end() ? std::nullopt : std::optional(place(variable->second, cursor));
}

Operand Symbols::constant(std::uint64_t bits) {
  const auto [known, is_new] = constants_.try_emplace(bits, program_.constants.size());
  if (is_new) program_.constants.push_back(bits);
  return {.kind = Operand::Kind::constant, .index = known->second};
}

Operand Symbols::operand_of(const Symbol& symbol) {
  if (symbol.space == Space::generic)
    return {.kind = Operand::Kind::reg, .index = static_cast<std::uint32_t>(symbol.value)};
  if (symbol.value != dynamic_address) return constant(symbol.value);
  if (!dynamic_shared_) {
    dynamic_shared_ = {.kind = Operand::Kind::constant,
                       .index = static_cast<std::uint32_t>(program_.constants.size())};
    program_.constants.push_back(0);
  }
  return *dynamic_shared_;
}

Operand Symbols::carry() {
  if (!carry_) carry_ = operand_of({Space::generic, new_register(Type::pred)});
  return *carry_;
}

void Symbols::finish() {
  program_.local_bytes = round_up(program_.local_bytes, 16);
  if (!dynamic_shared_) return;
  program_.has_dynamic_shared = true;
  program_.shared_bytes = round_up(program_.shared_bytes, 16);
  program_.constants[dynamic_shared_->index] = program_.shared_bytes;
}

}  // namespace warpfit::ptx
