// What is known of a register in the lanes of one warp that are active together.
#pragma once

#include <array>
#include <span>

#include "kernel/ptx/interpreter.hpp"

namespace warpfit::scalar {

/// All but `uniform` speak only of the low 32 bits, so that they stay true when an index overflows.
struct Value {
  enum class Kind : std::uint8_t {
    unset,      ///< No path has come here yet.
    uniform,    ///< The same in all its bits. It is `patterned` too.
    patterned,  ///< A lane holds its offset, plus a base that all share, a multiple of 2^known.
    strided,    ///< A lane holds a base plus its number times a stride, and all share both.
    varying,
  };

  Kind kind = Kind::unset;
  int known = 0;
  std::array<std::uint32_t, ptx::most_lanes> offsets{};

  static Value constant(std::uint64_t bits);

  [[nodiscard]] bool is_uniform() const { return kind == Kind::uniform; }
  [[nodiscard]] bool has_offsets() const { return kind == Kind::uniform || kind == Kind::patterned; }
  [[nodiscard]] bool is_exact() const { return has_offsets() && known == 32; }
  [[nodiscard]] bool is(std::uint32_t number) const {
    return is_uniform() && is_exact() && offsets[0] == number;
  }
};

/// The arithmetic of values, for a warp with so many lanes. It borrows the program.
class Domain {
 public:
  Domain(const ptx::Program& program, int lanes) : program_(program), lanes_(lanes) {}

  /// Uniform values are affine too.
  [[nodiscard]] bool is_affine(const Value& value) const;

  /// All lanes hold `a`, or all hold `b`.
  [[nodiscard]] Value either(const Value& a, const Value& b) const;

  /// Lanes that may have come by `value` at different times or places are now together.
  [[nodiscard]] Value mixed(const Value& value, std::uint32_t reg) const;

  /// The result in that place among the instruction's, which must be a register.
  [[nodiscard]] Value result(const ptx::Instruction& instruction, std::span<const Value> sources,
                             int place) const;

 private:
  template <class Function>
  Value pattern(int known, const Function& offset) const;
  [[nodiscard]] bool share_high_bits(const Value& value, int low_bits) const;
  [[nodiscard]] bool can_compute(const ptx::Instruction& instruction, std::span<const Value> sources) const;
  [[nodiscard]] Value compute(const ptx::Instruction& instruction, std::span<const Value> sources,
                              int place) const;
  [[nodiscard]] Value sum(const Value& a, const Value& b) const;
  [[nodiscard]] Value product(const Value& a, const Value& b) const;
  [[nodiscard]] Value bitwise(const ptx::Instruction& instruction, const Value& a, const Value& b) const;
  [[nodiscard]] Value integer(const ptx::Instruction& instruction, std::span<const Value> sources) const;

  const ptx::Program& program_;
  int lanes_;
};

/// Whether lanes with the same operands still do different things, where an access goes to `space`.
bool is_per_lane(const ptx::Instruction& instruction, ptx::Space space);

/// The same, from what the code alone tells of the space.
bool is_per_lane(const ptx::Program& program, const ptx::Instruction& instruction);

}  // namespace warpfit::scalar
