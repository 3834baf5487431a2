#include "primitives/min_plus.hpp"

#include "primitives/registers.hpp"

namespace warpfit::on_cpu {
namespace {

template <class T>
struct RelaxTile {
  static constexpr int rows = 4;

  /// A block of `c` stays in half of the registers while k runs, so that each load serves several sums.
  template <int bytes>
  [[gnu::always_inline]] static void block(T* c, const T* a, const T* b) {
    using Pack = typename Register<T, bytes>::Pack;
    constexpr int packs_per_row = tile_side / Register<T, bytes>::lanes;
    Pack* c_packs = reinterpret_cast<Pack*>(c);
    const Pack* b_packs = reinterpret_cast<const Pack*>(b);
    Pack least[rows][packs(bytes)];
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < packs(bytes); ++j) least[i][j] = c_packs[i * packs_per_row + j];
    }
    for (int k = 0; k < tile_side; ++k) {
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < packs(bytes); ++j) {
          const Pack sum = a[i * tile_side + k] + b_packs[k * packs_per_row + j];
          const Pack old = least[i][j];
          least[i][j] = old < sum ? old : sum;
        }
      }
    }
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < packs(bytes); ++j) c_packs[i * packs_per_row + j] = least[i][j];
    }
  }

  /// Across a block. AVX-512 has 32 registers, and the others 16.
  static constexpr int packs(int bytes) { return bytes == 64 && sizeof(T) > 2 ? 4 : 2; }

  template <int bytes>
  [[gnu::always_inline]] static void run(T* c, const T* a, const T* b) {
    for (int i = 0; i < tile_side; i += rows) {
      for (int j = 0; j < tile_side; j += packs(bytes) * Register<T, bytes>::lanes) {
        block<bytes>(c + i * tile_side + j, a + i * tile_side, b + j);
      }
    }
  }
};

template <class T>
struct RelaxRow {
  template <int bytes>
  [[gnu::always_inline]] static void run(T* c, T a, const T* b) {
    using Pack = typename Register<T, bytes>::Pack;
    for (int j = 0; j < tile_side; j += Register<T, bytes>::lanes) {
      const Pack sum = a + *reinterpret_cast<const Pack*>(b + j);
      const Pack old = *reinterpret_cast<Pack*>(c + j);
      *reinterpret_cast<Pack*>(c + j) = old < sum ? old : sum;
    }
  }
};

}  // namespace

template <class T>
MinPlus<T>::MinPlus(int register_bytes)
    : relax_tile(ForRegisters<RelaxTile<T>, T*, const T*, const T*>::of(register_bytes)),
      relax_row(ForRegisters<RelaxRow<T>, T*, T, const T*>::of(register_bytes)) {}

template struct MinPlus<std::uint16_t>;
template struct MinPlus<float>;
template struct MinPlus<double>;
template struct MinPlus<std::int32_t>;
template struct MinPlus<std::int64_t>;

double min_plus_instructions(int value_bytes, int register_bytes) {
  const double packs = 1.0 * tile_places * tile_side * value_bytes / register_bytes;
  return 2 * packs * instructions_for_register(register_bytes);
}

}  // namespace warpfit::on_cpu
