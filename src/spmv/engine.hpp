// All of SpmvPlan that does not depend on its type: checking a call, and getting it to the kernel.
#pragma once

#include <cstdint>
#include <vector>

#include "core/scratch.hpp"
#include "spmv/planning.hpp"

namespace warpfit::spmv {

struct Operand {
  Array elements;
  std::int64_t vectors;
  Order order;
};

struct Request {
  Operand x;
  Operand y;
  Factor alpha;
  Factor beta;
  Operation operation;
  Stream stream;
  const Buffer* workspace;
};

/// Throws an InputError for any that is out of its range.
void check_options(const SpmvOptions& options);

class Engine {
 public:
  Engine(const MatrixView& matrix, ElementType type, const SpmvOptions& options);

  void multiply(const Request& request);
  void update(Array values, Stream stream);
  [[nodiscard]] Buffer make_workspace() const;
  [[nodiscard]] const Planned& planned(Operation operation) const;

  const std::uint64_t identity;  ///< No other plan in this process has it.
  const Backend backend;
  const std::int64_t rows;
  const std::int64_t columns;
  const std::int64_t entries;

 private:
  [[nodiscard]] Memory memory() const { return backend == Backend::cuda ? Memory::device : Memory::host; }
  [[nodiscard]] std::size_t scratch_bytes() const;
  void require_own_device() const;
  void launch(const Request& request, std::int64_t x_length, std::int64_t y_length);

  ElementType type_;
  int device_;
  Side side_;
  std::vector<Planned> planned_;  ///< The matrix, and its transpose if that was asked for.
  ScratchLender lender_;
};

}  // namespace warpfit::spmv
