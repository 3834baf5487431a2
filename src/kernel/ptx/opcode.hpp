// What the name of an instruction says, and which operands go with it.
#pragma once

#include <string_view>

#include "kernel/ptx/program.hpp"

namespace warpfit::ptx {

/// Fills in all that "ld.global.v2.f32" tells. An unknown operation or modifier makes it `unsupported`.
Instruction decode_opcode(std::string_view name);

/// Whether its first operand is a result.
bool has_result(const Instruction& instruction);

/// Whether it has the numbers of results and sources that the interpreter counts on.
bool has_its_operands(const Instruction& instruction);

}  // namespace warpfit::ptx
