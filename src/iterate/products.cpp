#include "iterate/products.hpp"

#include <algorithm>

#include "core/scratch.hpp"

namespace warpfit {

std::size_t first_alike(std::span<const PassShape> passes, std::size_t pass) {
  return std::ranges::find(passes, passes[pass].matrix, &PassShape::matrix) - passes.begin();
}

Products::Products(spmv::Side side, std::span<const PassShape> passes, ElementType type,
                   const SpmvOptions& options)
    : products_(passes.size()) {
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    if (passes[pass].matrix == nullptr || passes[pass].rows == 0) continue;
    const std::optional<Product> alike = products_[first_alike(passes, pass)];
    products_[pass] = {passes[pass].x, alike ? alike->plan : plans_.size()};
    if (alike) continue;
    plans_.push_back(side.plan(*passes[pass].matrix, type, false, options));
    scratch_.push_back(make_scratch(plans_.back().layout.scratch_bytes, options.stream));
  }
}

const spmv::Layout* Products::layout(std::size_t pass) const {
  const std::optional<Product>& product = products_[pass];
  return product ? &plans_[product->plan].layout : nullptr;
}

spmv::Call Products::call(std::size_t pass, void* y, Stream stream) const {
  const Product product = products_[pass].value_or(Product{});
  return {.x = product.x,
          .y = y,
          .alpha = {1},
          .stream = stream,
          .scratch = scratch_[product.plan].as<char>().data};
}

Explanation Products::explain() const {
  if (plans_.empty()) return {};
  Explanation explanation = plans_.front().explanation;
  explanation.layout = explanation.chosen().name + ": " + explanation.layout;
  explanation.bytes = 0;
  for (const spmv::Planned& plan : plans_) explanation.bytes += plan.explanation.bytes;
  return explanation;
}

}  // namespace warpfit
