#include "kernel/ptx/operands.hpp"

#include "kernel/ptx/opcode.hpp"

namespace warpfit::ptx {
namespace {

constexpr std::string_view special_names =
    "%tid.x %tid.y %tid.z %ntid.x %ntid.y %ntid.z %ctaid.x %ctaid.y %ctaid.z %nctaid.x %nctaid.y %nctaid.z "
    "%laneid %warpid WARP_SZ %lanemask_eq %lanemask_lt %lanemask_le %lanemask_gt %lanemask_ge "
    "%dynamic_smem_size";

struct OperandReader {
  Instruction& instruction;
  Cursor& cursor;
  Symbols& symbols;
  std::vector<Scope>& scopes;
  std::string unknown;
  Space space = Space::generic;  ///< Of the last name.

  Operand single(Type type) {
    space = Space::generic;
    if (cursor.at_literal()) return symbols.constant(cursor.take_literal(type));
    const bool negated = cursor.accept("!");
    const std::string_view name = cursor.take();
    if (name == "_") return {};
    if (const auto special = position_among(special_names, name)) {
      return {.kind = Operand::Kind::special, .index = static_cast<std::uint32_t>(*special)};
    }
    const auto symbol = symbols.find(name, scopes, cursor);
    if (!symbol) {
      unknown = name;
      return {};
    }
    space = symbol->space;
    Operand operand = symbols.operand_of(*symbol);
    operand.negated = negated;
    return operand;
  }

  /// One operand, a vector in braces, or a pair with a bar.
  void list(std::vector<Operand>& operands, Type type) {
    const bool braced = cursor.accept("{");
    do {
      operands.push_back(single(type));
    } while (cursor.accept(braced ? "," : "|"));
    if (braced) cursor.expect("}");
  }

  std::int64_t displacement() {
    return cursor.accept("+") || cursor.peek() == "-"
               ? static_cast<std::int64_t>(cursor.take_literal(Type::s64))
               : 0;
  }

  void address() {
    const bool is_first = instruction.sources.empty();
    instruction.sources.push_back(single(Type::u64));
    if (is_first && space != Space::generic) instruction.space = space;
    (is_first ? instruction.offset : instruction.source_offset) = displacement();
    cursor.expect("]");
  }

  void source() {
    if (cursor.accept("[")) return address();
    list(instruction.sources, instruction.source_type);
    if (const std::int64_t added = displacement(); added != 0) {  // mov or cvta of `variable+8`.
      if (instruction.op == Op::mov) {
        instruction.op = Op::add;
        instruction.sources.push_back(symbols.constant(added));
      } else {
        instruction.offset = added;
      }
    }
  }
};

/// Gives each operation the one form that `Op` describes.
void normalize(Instruction& instruction, Symbols& symbols) {
  std::vector<Operand>& sources = instruction.sources;
  const std::size_t results = instruction.results.size();
  if (instruction.op == Op::mov && sources.size() > 1) instruction.op = Op::pack;
  if (instruction.op == Op::mov && results > 1) instruction.op = Op::unpack;
  if (instruction.op == Op::barrier && sources.size() == 1 + results) {
    sources.insert(sources.begin() + 1, symbols.constant(0));
  }
  if (is_access(instruction.op)) {
    if (instruction.name.find("cache_hint") != std::string::npos && !sources.empty()) sources.pop_back();
    const std::size_t count = instruction.op == Op::ld   ? results
                              : instruction.op == Op::st ? sources.size() - 1
                                                         : 1;
    instruction.access_bytes = static_cast<int>(count % 8) * bytes_of(instruction.type);
    if (instruction.op == Op::copy) instruction.space = Space::global;
  }
  if (instruction.carries_in) sources.push_back(symbols.carry());
  if (instruction.carries_out) instruction.results.push_back(symbols.carry());
}

}  // namespace

void read_operands(Instruction& instruction, Cursor& cursor, Symbols& symbols, std::vector<Scope>& scopes) {
  if (instruction.op >= Op::nop) return cursor.skip_past(";");
  OperandReader reader{instruction, cursor, symbols, scopes};
  if (has_result(instruction)) reader.list(instruction.results, instruction.type);
  while (cursor.peek() != ";") {
    if (!instruction.results.empty() || !instruction.sources.empty()) cursor.expect(",");
    reader.source();
  }
  normalize(instruction, symbols);
  bool is_sound = has_its_operands(instruction);
  for (const Operand& result : instruction.results) is_sound &= result.kind <= Operand::Kind::reg;
  for (const Operand& source : instruction.sources) is_sound &= source.kind != Operand::Kind::none;
  if (!reader.unknown.empty() || !is_sound) {
    instruction.name += reader.unknown.empty() ? " with these operands" : " of " + reader.unknown;
    instruction.op = Op::unsupported;
    instruction.results.clear();
    instruction.sources.clear();
  }
  cursor.expect(";");
}

}  // namespace warpfit::ptx
