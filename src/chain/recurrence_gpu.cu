// Prices and runs the GPU's wavefront, with each kind of barrier between its diagonals.
#include "chain/recurrence.hpp"
#include "chain/trace.cuh"
#include "chain/wavefront.cuh"
#include "primitives/rounds.cuh"

namespace warpfit::on_gpu {
namespace {

int tiles_for(std::int64_t items) { return static_cast<int>(divide_up(items + 1, cost_side)); }

/// The table, the pending tiles and the report. No device has 2^62 bytes, so more need not be counted.
template <class T>
std::size_t scratch_bytes(double tiles) {
  const double cells = (tiles + 2) * tiles * Wavefront<T>::tile_cells;
  return static_cast<std::size_t>(std::min(cells * sizeof(T), 0x1p62)) + sizeof(WavefrontReport<T>);
}

template <class T>
Wavefront<T> wavefront_of(std::int64_t items, const chain::RecurrenceCall<T>& call) {
  const int tiles = tiles_for(items);
  const std::int64_t row_cells = std::int64_t{tiles} * Wavefront<T>::tile_cells;
  T* table = reinterpret_cast<T*>(call.scratch);
  T* pending = table + tiles * row_cells;
  return {call.w,    table, pending, reinterpret_cast<WavefrontReport<T>*>(pending + 2 * row_cells),
          items + 1, tiles};
}

template <class T>
void copy_costs(const T* table, std::int64_t stride, std::int64_t points, T* c, Stream stream) {
  for_each(stream, points * points, [=] __device__(std::int64_t place) {
    const std::int64_t i = place / points;
    const std::int64_t j = place % points;
    if (i < j) c[place] = table[i * stride + j];
  });
}

template <class T>
T solve(const Rounds<Wavefront<T>>& rounds, std::int64_t items, const chain::RecurrenceCall<T>& call) {
  const Wavefront<T> wavefront = wavefront_of(items, call);
  fill(call.stream, wavefront.report, 0, sizeof *wavefront.report);
  rounds.run(wavefront, wavefront.tiles, call.stream);
  const WavefrontReport<T> report = read(call.stream, wavefront.report);
  if (report.bad_weight != 0) {
    chain::refuse_weight(static_cast<std::int64_t>(~report.bad_weight / 2), items + 1,
                         ~report.bad_weight % 2 == 1);
  }
  if (report.overflows != 0) chain::refuse_overflow(element_type<T>());
  if (call.order != nullptr) {
    const Tracer<T> tracer{wavefront.table, wavefront.stride(), call.order,
                           reinterpret_cast<Part*>(wavefront.pending)};
    trace_kernel<<<1, trace_threads, 0, call.stream>>>(tracer, static_cast<std::uint32_t>(items));
    gpu::check(cudaGetLastError());
  }
  if (call.c != nullptr) copy_costs(wavefront.table, wavefront.stride(), items + 1, call.c, call.stream);
  finish(call.stream);
  return report.cost;
}

/// Of the mean diagonal.
template <class T>
Work work_of(double tiles, Team team) {
  constexpr bool whole = std::is_integral_v<T>;
  constexpr double product_instructions = 8192 * (sizeof(T) == 8 ? (whole ? 6.6 : 4.4) : (whole ? 1.7 : 2));
  constexpr double finish_products = 3;  // Finishing a tile has the instructions of so many.
  // Times, in trips to the cache: finishing a tile, tracing its 64 steps of the order, and the waits of a
  // call.
  constexpr double finish_loads = sizeof(T) == 8 ? (whole ? 520 : 370) : 200;
  constexpr double trace_loads = 120;
  constexpr double call_loads = 130;
  const double products = (tiles - 1) * (tiles - 2) / 6;
  const double finished = (tiles + 1) / 2;
  return {.rounds = tiles,
          .barrier = team.barrier,
          .blocks = static_cast<double>(team.blocks),
          .warps_per_block = tile_threads / warp_size,
          .registers = 256 / Wavefront<T>::least_blocks,
          .bytes = 5 * finished * Wavefront<T>::tile_cells * sizeof(T),
          .instructions = (products + finish_products * finished) * product_instructions,
          .chain = finish_loads * std::max(1.0, finished / team.blocks) + trace_loads + call_loads / tiles};
}

template <class T>
chain::RecurrenceSolver<T> solver_of(std::int64_t items, Team team) {
  return {Backend::cuda, "the whole table, mirrored in its diagonal", scratch_bytes<T>(tiles_for(items)),
          [items, rounds = Rounds<Wavefront<T>>(team),
           device = gpu::current_device()](const chain::RecurrenceCall<T>& call) {
            gpu::require_device(device);
            return solve(rounds, items, call);
          }};
}

}  // namespace
}  // namespace warpfit::on_gpu

namespace warpfit::chain {

template <class T>
void offer_on_gpu(std::int64_t items, Offers<RecurrenceSolver<T>>& offers) {
  using Step = on_gpu::Wavefront<T>;
  const Profile profile = gpu_profile();
  const std::int64_t tiles = on_gpu::tiles_for(items);
  // One for each tile of the first diagonal, and for each product of the busiest.
  const std::int64_t useful_blocks = tiles + (tiles - 3) * (tiles - 3) / 4;
  for (const Team team : on_gpu::Rounds<Step>::teams(profile, on_gpu::tile_threads,
                                                     sizeof(typename Step::Shared), useful_blocks)) {
    offers.add(profile, "wavefront " + team.name(), on_gpu::work_of<T>(tiles, team),
               static_cast<double>(on_gpu::scratch_bytes<T>(tiles)),
               [=] { return on_gpu::solver_of<T>(items, team); });
  }
}

template void offer_on_gpu(std::int64_t, Offers<RecurrenceSolver<float>>&);
template void offer_on_gpu(std::int64_t, Offers<RecurrenceSolver<double>>&);
template void offer_on_gpu(std::int64_t, Offers<RecurrenceSolver<std::int32_t>>&);
template void offer_on_gpu(std::int64_t, Offers<RecurrenceSolver<std::int64_t>>&);

}  // namespace warpfit::chain
