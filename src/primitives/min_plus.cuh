// The (min,+) product of two panels on the GPU, the inner step of interval recurrences and of shortest paths.
//
// A block keeps a square tile of minima in registers while both panels stream through shared memory. A form
// says how the sums and minima are made. All forms of a type give the values of min_plus.hpp, and check as
// little.
#pragma once

#include <cuda_pipeline.h>

#include <cstdint>
#include <type_traits>

namespace warpfit::on_gpu {

template <class T>
__device__ T add_min(T least, T a, T b) {
  if constexpr (std::is_same_v<T, float>) {
    return fminf(least, a + b);
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return __viaddmin_s32(a, b, least);
  } else {
    const T sum = a + b;
    return sum < least ? sum : least;
  }
}

/// The terms of two sums, at consecutive k.
template <class Word>
struct Terms {
  Word a0, b0, a1, b1;
};

/// Any values of T. A form is told the `row` of the thread's minimum, which is known once loops are unrolled.
template <class T>
struct AnySign {
  using Word = T;
  __device__ static T relax(T least, Terms<T> t, int /*row*/) {
    return add_min(add_min(least, t.a0, t.b0), t.a1, t.b1);
  }
};

/// Floats with no sign bit order as integers do, and Hopper takes the least of three integers at once.
struct PositiveFloats {
  using Word = float;
  __device__ static float relax(float least, Terms<float> t, int /*row*/) {
    return __int_as_float(
        __vimin3_s32(__float_as_int(least), __float_as_int(t.a0 + t.b0), __float_as_int(t.a1 + t.b1)));
  }
};

/// The integer pipe limits a product of integers, even with Hopper's fused add and min. So some rows make
/// their sums on the multiplier's pipe, and leave the other one min for each two. Registers' ports limit that
/// share.
__device__ constexpr bool borrows_multiplier(int row) { return row % 2 == 1; }

/// Grids are flat, but the compiler cannot know that it multiplies by one.
__device__ inline std::uint32_t add_on_multiplier(std::uint32_t a, std::uint32_t b) {
  return a * gridDim.z + b;
}

template <>
struct AnySign<std::int32_t> {
  using Word = std::int32_t;
  __device__ static Word relax(Word least, Terms<Word> t, int row) {
    if (!borrows_multiplier(row)) return add_min(add_min(least, t.a0, t.b0), t.a1, t.b1);
    return __vimin3_s32(least, add_on_multiplier(t.a0, t.b0), add_on_multiplier(t.a1, t.b1));
  }
};

/// A word holds the entries at two consecutive k, and so ends with two minima. Each entry is below 2^15, so
/// no sum carries into the other half.
struct Halves {
  using Word = std::uint32_t;
  __device__ static Word relax(Word least, Terms<Word> t, int row) {
    if (!borrows_multiplier(row)) return __viaddmin_u16x2(t.a1, t.b1, __viaddmin_u16x2(t.a0, t.b0, least));
    return __vimin3_u16x2(least, add_on_multiplier(t.a0, t.b0), add_on_multiplier(t.a1, t.b1));
  }
};

template <class Word>
struct alignas(16) Quad {
  Word at[4];
};

/// Row k holds the k-th term of each row of a tile, or of each column. Rows start on 16 bytes.
template <class Word>
struct Panel {
  const Word* first;
  std::int64_t stride;
};

inline constexpr int tile_threads = 256;

/// The rows of a panel that are fetched together. Trades barriers against shared memory.
inline constexpr int slab_depth = 16;

/// The threads are a square of 16. Neighbouring lanes share a row or a column, which halves the cycles that
/// shared memory takes for a load of 16 bytes.
__device__ inline int thread_row() {
  return static_cast<int>(threadIdx.x / 64 * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2);
}

__device__ inline int thread_column() {
  return static_cast<int>(threadIdx.x / 32 % 2 * 8 + threadIdx.x / 2 % 8);
}

/// Starts the block's copy of `rows` rows of a panel. `__pipeline_commit` and a wait must follow.
template <int rows, int quads, class Word>
__device__ void fetch_rows(Quad<Word> (&to)[rows][quads], Panel<Word> from) {
  constexpr int words = 16 / sizeof(Word);
  constexpr int pieces = 4 * quads / words;
  const unsigned row = threadIdx.x / pieces;
  const unsigned column = threadIdx.x % pieces * words;
#pragma unroll
  for (int above = 0; above < rows; above += tile_threads / pieces) {
    __pipeline_memcpy_async(reinterpret_cast<Word*>(to[above + row]) + column,
                            from.first + (above + row) * from.stride + column, 16);
  }
}

/// A tile of `64 * quads` squared. In each square of 64 a thread holds four rows by four columns.
template <class Word, int quads>
struct MinPlusTile {
  static constexpr int side = 64 * quads;
  static constexpr int held = 4 * quads;
  static constexpr int stages = 3;

  /// Pairs of k in a row of code. Floats take more instructions, and a large tile's would crowd their cache.
  static constexpr int unrolled = std::is_integral_v<Word> || quads == 1 ? 8 : 4;

  struct Shared {
    Quad<Word> a[stages][slab_depth][side / 4];
    Quad<Word> b[stages][slab_depth][side / 4];
  };

  /// Where the thread's `least[i][j]` lies in the tile.
  __device__ static int row(int i) { return i / 4 * 64 + 4 * thread_row() + i % 4; }
  __device__ static int column(int j) { return j / 4 * 64 + 4 * thread_column() + j % 4; }

  /// Calls `f(least[i][j], i, j)`.
  template <class F>
  __device__ void each(F f) {
#pragma unroll
    for (int i = 0; i < held; ++i) {
#pragma unroll
      for (int j = 0; j < held; ++j) f(least[i][j], i, j);
    }
  }

  __device__ void fill(Word value) {
    each([=](Word& word, int, int) { word = value; });
  }

  /// least(i, j) = min(least(i, j), a(k, i) + b(k, j) for each k in `slabs` slabs). The whole block calls it,
  /// and may use `shared` otherwise as soon as it returns.
  template <class Form>
  __device__ void relax(Panel<Word> a, Panel<Word> b, int slabs, Shared& shared) {
    const auto fetch = [&](int slab, int stage) {
      if (slab < slabs) {
        fetch_rows(shared.a[stage], a);
        fetch_rows(shared.b[stage], b);
        a.first += slab_depth * a.stride;
        b.first += slab_depth * b.stride;
      }
      __pipeline_commit();
    };
    for (int slab = 0; slab < stages - 1; ++slab) fetch(slab, slab);
#pragma unroll 1
    for (int slab = 0, stage = 0, spare = stages - 1; slab < slabs; ++slab) {
      __pipeline_wait_prior(stages - 2);
      __syncthreads();
      fetch(slab + stages - 1, spare);
      const Quad<Word>* mine_of_a = shared.a[stage][0] + thread_row();
      const Quad<Word>* mine_of_b = shared.b[stage][0] + thread_column();
#pragma unroll unrolled
      for (int k = 0; k < slab_depth; k += 2, mine_of_a += side / 2, mine_of_b += side / 2) {
        relax_pair<Form>(mine_of_a, mine_of_b);
      }
      spare = stage;
      stage = stage == stages - 1 ? 0 : stage + 1;
    }
    __syncthreads();
  }

  Word least[held][held];

 private:
  template <class Form>
  __device__ void relax_pair(const Quad<Word>* mine_of_a, const Quad<Word>* mine_of_b) {
    Quad<Word> a[2][quads];
    Quad<Word> b[2][quads];
#pragma unroll
    for (int n = 0; n < 2 * quads; ++n) {
      a[n / quads][n % quads] = mine_of_a[16 * n];
      b[n / quads][n % quads] = mine_of_b[16 * n];
    }
    each([&](Word& word, int i, int j) {
      word = Form::relax(
          word, {a[0][i / 4].at[i % 4], b[0][j / 4].at[j % 4], a[1][i / 4].at[i % 4], b[1][j / 4].at[j % 4]},
          i);
    });
  }
};

/// The block's dynamic shared memory.
template <class Shared>
__device__ Shared& shared_as() {
  extern __shared__ uint4 dynamic_shared[];
  return *reinterpret_cast<Shared*>(dynamic_shared);
}

}  // namespace warpfit::on_gpu
