#include "kernel/scalar/frames.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warpfit::scalar {
namespace {

using ptx::Instruction;
using ptx::Op;
using ptx::Space;
using Kind = ptx::Operand::Kind;

/// Whether it might reach a frame through a pointer.
bool may_point_at_frame(const Instruction& instruction) {
  return ptx::is_access(instruction.op) && instruction.sources[0].kind != Kind::constant &&
         (instruction.space == Space::generic || instruction.space >= Space::parameter ||
          instruction.space == Space::local);
}

/// Whether it moves one whole register or constant of 32 or 64 bits.
bool is_word(const ptx::Program& program, const Instruction& instruction, int bytes) {
  const ptx::Operand& value = instruction.op == Op::ld ? instruction.results[0] : instruction.sources[1];
  return bytes >= 4 && instruction.access_bytes == bytes && ptx::bytes_of(instruction.type) == bytes &&
         (!value.is_register() || ptx::bytes_of(program.registers[value.index]) == bytes);
}

void promote(ptx::Program& program, const std::vector<Instruction*>& accesses) {
  const ptx::Operand slot{Kind::reg, false, static_cast<std::uint32_t>(program.registers.size())};
  program.registers.push_back(accesses[0]->access_bytes == 4 ? ptx::Type::u32 : ptx::Type::u64);
  for (Instruction* access : accesses) {
    if (access->op == Op::st) access->results = {slot};
    access->sources = {access->op == Op::st ? access->sources[1] : slot};
    access->op = Op::mov;
    access->type = access->source_type = program.registers.back();
  }
}

}  // namespace

void promote_frames(ptx::Program& program) {
  // Accesses go by the variable that they name. One whose address may have been taken stays in memory.
  std::map<std::uint64_t, std::vector<Instruction*>> variables;
  std::set<std::uint64_t> addressed;
  const bool has_pointers = std::ranges::any_of(program.code, may_point_at_frame);
  for (Instruction& instruction : program.code) {
    if (instruction.sources.empty() || instruction.sources[0].kind != Kind::constant) continue;
    const std::uint64_t address = program.constants[instruction.sources[0].index];
    const bool is_load_or_store = instruction.op == Op::ld || instruction.op == Op::st;
    if (is_load_or_store && instruction.space >= Space::parameter && address < ptx::region_address(0)) {
      variables[address].push_back(&instruction);
    } else if (has_pointers && (instruction.op == Op::mov || instruction.op == Op::cvta) &&
               instruction.type == ptx::Type::u64) {
      addressed.insert(address);
    }
  }
  for (const auto& [address, accesses] : variables) {
    const auto is_whole = [&, bytes = accesses[0]->access_bytes](const Instruction* access) {
      return access->offset == 0 && is_word(program, *access, bytes);
    };
    if (!addressed.contains(address) && std::ranges::all_of(accesses, is_whole)) promote(program, accesses);
  }
}

}  // namespace warpfit::scalar
