// Whether another shape gives the result that the shape in use does. Two trials decide:
//
// - The whole launch, on a small size that neither shape divides. Scalar arguments that equal an extent of
// the
//   size shrink with it. This finds tiles and reductions that count on one block, and missing guards.
// - Patches of the real launch, at its start, middle and end, which whole blocks of both shapes cover. This
// finds
//   what a small size hides, such as a stride that is written as a number.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernel/advise/outcome.hpp"

namespace warpfit::kernel {

struct Verdict {
  enum class Kind : std::uint8_t { same, differs, unknown };

  Kind kind = Kind::unknown;
  std::string text;       ///< How it was checked, or what went wrong.
  bool is_final = false;  ///< The fault is with the shape in use, so no other can pass.

  [[nodiscard]] bool passes() const { return kind == Kind::same; }
};

/// It borrows the subject and the shape. All its checks share one budget of instructions.
class Checker {
 public:
  Checker(const Subject& subject, const Shape& current) : subject_(subject), current_(current) {}

  Verdict check(const Shape& other);

 private:
  [[nodiscard]] std::optional<Problem> shrunk_to(const Dim3& size) const;
  [[nodiscard]] bool is_affordable(const Problem& problem, double share = 1) const;
  [[nodiscard]] Dim3 small_size(const Shape& other, bool divisible, bool spans_blocks) const;

  Verdict compare(const Shape& other, const Problem& problem, const std::vector<Dim3>& own_blocks,
                  const std::vector<Dim3>& other_blocks, ptx::Loops loops, bool values_matter);
  Verdict compare_small(const Shape& other, bool divisible);
  Verdict compare_patches(const Shape& other, bool values_matter);

  const Subject& subject_;
  const Shape& current_;
  std::int64_t executed_ = 0;
};

}  // namespace warpfit::kernel
