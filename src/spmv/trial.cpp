#include "spmv/trial.hpp"

#include <algorithm>

#include "core/element.hpp"
#include "core/scratch.hpp"
#include "core/words.hpp"
#include "model/replay.hpp"
#include "model/trials.hpp"

namespace warpfit::spmv {
namespace {

/// On a GPU the products are replayed from a graph, or the host's launches would hide a small matrix's time.
double product_us(const Planned& planned, Backend backend, std::int64_t rows, std::int64_t columns,
                  std::int64_t vectors, ElementType type, const Patience& patience) {
  const OwnStream stream = backend == Backend::cuda ? own_stream() : OwnStream(nullptr, nullptr);
  const Buffer x = zeros(columns * vectors * bytes_of(type), memory_of(backend), stream.get());
  const Buffer y(rows * vectors * bytes_of(type), memory_of(backend));
  const Buffer scratch = make_scratch(planned.layout.scratch_bytes, stream.get());
  const Call call{.x = x.as<char>().data,
                  .y = y.as<char>().data,
                  .x_strides = {vectors, 1},
                  .y_strides = {vectors, 1},
                  .alpha = {1},
                  .stream = stream.get(),
                  .scratch = scratch.as<char>().data};
  const auto multiply = [&] {
    if (rows > 0) multiply_all(planned.layout, call, vectors, type);
  };
  if (backend == Backend::cpu) return time_us(backend, nullptr, multiply, patience);
  return replayed_us(stream.get(), planned.explanation.chosen().prediction.middle_us(), patience, multiply);
}

}  // namespace

void multiply_all(const Layout& layout, Call call, std::int64_t vectors, ElementType type) {
  const std::int64_t bytes = bytes_of(type);
  const auto* x = static_cast<const char*>(call.x);
  auto* y = static_cast<char*>(call.y);
  for (std::int64_t first = 0; first < vectors; first += layout.most_vectors) {
    call.x = x + first * call.x_strides.vector * bytes;
    call.y = y + first * call.y_strides.vector * bytes;
    call.vectors = static_cast<int>(std::min<std::int64_t>(layout.most_vectors, vectors - first));
    layout.multiply(call);
  }
}

Planned plan_as_asked(Side side, Backend backend, const MatrixView& matrix, ElementType type, bool transpose,
                      const SpmvOptions& options) {
  if (options.planning == Planning::estimate) return side.plan(matrix, type, transpose, options);
  Planned planned;
  const auto plan = [&](const std::string& candidate) -> Explanation& {
    planned = {};
    planned = side.plan(matrix, type, transpose, with_candidate(options, candidate));
    return planned.explanation;
  };
  const auto time = [&](const Patience& patience) {
    return product_us(planned, backend, transpose ? matrix.columns : matrix.rows,
                      transpose ? matrix.rows : matrix.columns, options.row_major_vectors, type, patience);
  };
  plan_by_trials({join("spmv", is_complex(type) ? " complex" : "", options.updatable ? " updatable" : "",
                       " vectors=", options.row_major_vectors),
                  {options.products, options.candidate},
                  plan,
                  time});
  return planned;
}

}  // namespace warpfit::spmv
