#include "kernel/scalar/split.hpp"

#include <algorithm>
#include <utility>

#include "kernel/scalar/lowering.hpp"

namespace warpfit::scalar {
namespace {

constexpr int fewest_registers = 8;  // ptxas's count includes some that no value of the PTX accounts for.

bool suits_integer_unit(const ptx::Instruction& instruction) {
  const ptx::Op op = instruction.op;
  return is_operand(instruction) ||
         (ptx::is_lanewise(op) && op != ptx::Op::div && op != ptx::Op::rem &&
          !ptx::is_float(instruction.type) && !ptx::is_float(instruction.source_type));
}

}  // namespace

std::vector<bool> self_contained(const ptx::Program& program, std::vector<bool> chosen) {
  std::vector<bool> is_outside(program.registers.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t pc = 0; pc < chosen.size(); ++pc) {
      for_each_read(program.code[pc], [&](std::uint32_t r) { chosen[pc] = chosen[pc] && !is_outside[r]; });
      for_each_written(program.code[pc], [&](std::uint32_t r) {
        if (!chosen[pc] && !is_outside[r]) is_outside[r] = changed = true;
      });
    }
  }
  return chosen;
}

Split::Split(const ptx::Program& program, const ptx::Flow& flow, const Dim3& block, int warp_size)
    : program_(program),
      liveness_(program, flow),
      proved_(mark(program, flow, liveness_, block, warp_size)),
      compiled_(mark(program, flow, liveness_, std::nullopt, warp_size)) {}

std::vector<bool> Split::scalar_instructions(ScalarUnit unit) const {
  std::vector<bool> is_scalar(program_.code.size());
  if (unit == ScalarUnit::none) return is_scalar;
  const Marks& marks = unit == ScalarUnit::full ? proved_ : compiled_;
  for (std::size_t pc = 0; pc < is_scalar.size(); ++pc) {
    is_scalar[pc] = marks.instructions[pc] == Mark::uniform &&
                    (unit == ScalarUnit::full || suits_integer_unit(program_.code[pc]));
  }
  // The integer unit reads only its own file, so what follows from a load or a float stays on the vector
  // side.
  return unit == ScalarUnit::full ? is_scalar : self_contained(program_, std::move(is_scalar));
}

int Split::peak_vector_words(ScalarUnit unit) const {
  const std::vector<bool> is_scalar = scalar_instructions(unit);
  std::vector<int> words(program_.registers.size());
  for (std::size_t pc = 0; pc < is_scalar.size(); ++pc) {
    for_each_written(program_.code[pc], [&](std::uint32_t r) {
      const bool is_uniform = proved_.registers[r] == Mark::uniform;
      if (!is_uniform || (unit != ScalarUnit::full && !is_scalar[pc]))
        words[r] = words_of(program_.registers[r]);
    });
  }
  return liveness_.peak(words);
}

int Split::freed_registers(int compiled_registers) const {
  return std::clamp(peak_vector_words(ScalarUnit::integer) - peak_vector_words(ScalarUnit::full), 0,
                    std::max(0, compiled_registers - fewest_registers));
}

}  // namespace warpfit::scalar
