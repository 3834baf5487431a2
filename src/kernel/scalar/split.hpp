// Which instructions and registers go to the scalar side, for each kind of scalar unit.
#pragma once

#include "kernel/scalar/uniformity.hpp"
#include "warpfit/scalar.hpp"

namespace warpfit::scalar {

/// Of the chosen instructions, those that read nothing which follows from one that is not chosen.
std::vector<bool> self_contained(const ptx::Program& program, std::vector<bool> chosen);

/// It borrows the program.
class Split {
 public:
  Split(const ptx::Program& program, const ptx::Flow& flow, const Dim3& block, int warp_size);

  [[nodiscard]] const Marks& for_this_block() const { return proved_; }
  [[nodiscard]] const Marks& for_any_block() const { return compiled_; }

  /// For each PTX instruction.
  [[nodiscard]] std::vector<bool> scalar_instructions(ScalarUnit unit) const;

  /// How many of the registers that a thread has on Hopper a full scalar unit would take over.
  [[nodiscard]] int freed_registers(int compiled_registers) const;

 private:
  [[nodiscard]] int peak_vector_words(ScalarUnit unit) const;

  const ptx::Program& program_;
  Liveness liveness_;
  Marks proved_;
  Marks compiled_;
};

}  // namespace warpfit::scalar
