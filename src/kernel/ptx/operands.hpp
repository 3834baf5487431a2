#pragma once

#include <vector>

#include "kernel/ptx/symbols.hpp"

namespace warpfit::ptx {

/// Reads from after the opcode through the semicolon. A name that is not known, such as a special register
/// that has no meaning here, makes the instruction `unsupported`.
void read_operands(Instruction& instruction, Cursor& cursor, Symbols& symbols, std::vector<Scope>& scopes);

}  // namespace warpfit::ptx
