#pragma once

#include <limits>

#include "spmv/padded/join.cuh"
#include "spmv/slots.cuh"

namespace warpfit::on_gpu {

/// It loads and decodes all that it can before it waits for x.
template <class K, int Depth, class Column>
__global__ void __launch_bounds__(1024, 1)
    multiply_padded(const __grid_constant__ PaddedView matrix, const __grid_constant__ Operands<K> operands) {
  constexpr Column padding = std::numeric_limits<Column>::max();
  if (!matrix.holds_next) let_next_kernel_start();
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const std::uint32_t tag = load_once(matrix.tags + thread);
  const auto columns = load_slots<Column, Depth>(matrix.columns, this_lane(), warp_size, thread / warp_size);
  Slots<typename K::Stored, Depth> stored{};
  if constexpr (K::stores_values) {
    if (K::coding == Coding::plain && operands.updatable) await_earlier_kernels();
    stored = load_slots<typename K::Stored, Depth>(matrix.values, this_lane(), warp_size, thread / warp_size);
  }
  keep_loads_together();
  decltype(operands.decode({})) values[Depth];
#pragma unroll
  for (int slot = 0; slot < Depth; ++slot) {
    const auto value = operands.decode(stored[slot]);
    values[slot] = K::stores_zeros || columns[slot] != padding ? value : decltype(value){};
  }
  const int widest = from_lane(spread_in(tag), 0);
  Output<K> output(operands, thread / warp_size);
  await_earlier_kernels();

  constexpr int batch =
      sizeof(typename K::Sum) > 16 ? std::min(Depth, 2) : Depth;  // What fits in the registers.
  typename K::Sum sum{};
#pragma unroll
  for (int first = 0; first < Depth; first += batch) {
    typename K::Sum x[batch];
#pragma unroll
    for (int u = 0; u < batch; ++u)
      x[u] = operands.gather_if(columns[first + u] != padding, columns[first + u]);
    if (first == 0 && matrix.holds_next) let_next_kernel_start();
    keep_loads_together();
#pragma unroll
    for (int u = 0; u < batch; ++u) sum.add_product(values[first + u], x[u]);
  }

  if (join_row(sum, tag, widest, matrix, blockIdx.x, operands.scratch)) output.put(tag >> spread_bits, sum);
  output.close();
}

struct PaddedForm : Padded {
  static constexpr bool coded = true;

  template <class K>
  spmv::Multiply operator()(const K& types) const {
    const auto kernel_for = [&]<class Column>(Column) {
      return shape.depth == 2   ? multiply_padded<K, 2, Column>
             : shape.depth == 4 ? multiply_padded<K, 4, Column>
                                : multiply_padded<K, 8, Column>;
    };
    const auto kernel = view.column_bytes == 2 ? kernel_for(std::uint16_t{}) : kernel_for(std::uint32_t{});
    return launcher(kernel, types, {blocks, shape.threads}, view, values);
  }

  [[nodiscard]] std::int64_t pieces() const { return blocks * shape.threads / warp_size; }

  PaddedShape shape;
};

}  // namespace warpfit::on_gpu
