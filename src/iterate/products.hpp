// The products of a loop's passes, each by the plan that the product's own planner would choose.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "iterate/pass.hpp"
#include "spmv/planning.hpp"

namespace warpfit {

/// The first pass with the same matrix.
std::size_t first_alike(std::span<const PassShape> passes, std::size_t pass);

class Products {
 public:
  Products(spmv::Side side, std::span<const PassShape> passes, ElementType type, const SpmvOptions& options);

  /// Null if the pass has no product.
  [[nodiscard]] const spmv::Layout* layout(std::size_t pass) const;

  [[nodiscard]] spmv::Call call(std::size_t pass, void* y, Stream stream) const;

  /// Of the first product, with the memory of all.
  [[nodiscard]] Explanation explain() const;

 private:
  struct Product {
    const void* x = nullptr;
    std::size_t plan = 0;
  };

  std::vector<std::optional<Product>> products_;
  std::vector<spmv::Planned> plans_;
  std::vector<Buffer> scratch_;
};

}  // namespace warpfit
