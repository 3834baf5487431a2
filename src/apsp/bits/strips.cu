// A level takes two rounds. The first records what each marked vertex has heard, and lists its arcs in
// pieces. The second gives each word of each piece to a thread, which passes the news on. A thread with no
// news reads nothing, so traffic follows the sectors that are active and not the width of the strip.
#include <memory>
#include <string>

#include "apsp/bits/strips.hpp"
#include "primitives/lanes.cuh"
#include "primitives/rounds.cuh"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;
using Word = unsigned long long;

struct alignas(Strips::piece_bytes) Piece {
  std::int64_t first_arc;
  std::uint32_t slot;
  std::uint16_t strip;
  std::uint16_t arcs;
};

struct Counters {
  Word pieces[2];  ///< Levels take turns.
  std::uint32_t digits;
};

/// A slot is one vertex in one strip. Each plane has the words of every slot.
struct Pass {
  static constexpr int most_threads = Strips::block_threads;
  static constexpr int least_blocks = Strips::blocks_per_multiprocessor;

  Arcs arcs;
  std::uint32_t vertices;
  std::uint32_t last_level;
  int word_bits;
  std::uint32_t slots;

  Counters* counters;
  Piece* pieces;
  Word* fresh;  ///< The sources that reached a slot at this level.
  Word* heard;  ///< Those that have reached it, or will at the next.
  Word* seen;   ///< Those whose level is recorded. The planes of the digits follow.
  bool* marks;  ///< The slots that have heard something.

  [[nodiscard]] constexpr std::int64_t plane_words() const { return std::int64_t{slots} << word_bits; }
  [[nodiscard]] __device__ Word* digit(int which) const { return seen + (1 + which) * plane_words(); }
  [[nodiscard]] __device__ static std::int64_t threads() { return std::int64_t{gridDim.x} * blockDim.x; }

  __device__ bool operator()(Barrier, std::uint32_t round) const {
    const std::uint32_t level = round / 2;
    if (round % 2 == 0) {
      // Neighbouring warps would share one busy stretch of the graph, so they lie in different blocks.
      const std::int64_t warp = threadIdx.x / warp_size * gridDim.x + blockIdx.x;
      for (std::int64_t first = warp * warp_size; first < slots; first += threads()) settle(first, level);
      return true;
    }
    const auto count = static_cast<std::int64_t>(counters->pieces[level % 2]);
    if (this_thread() == 0) {
      counters->pieces[(level + 1) % 2] = 0;
      counters->digits = 32 - __clz(static_cast<int>(level));
    }
    if (count == 0 || level == last_level) return false;
    if ((level & (level + 1)) == 0) {
      Word* const plane = digit(__popc(level));
      for (std::int64_t i = this_thread(); i < plane_words(); i += threads()) plane[i] = 0;
    }
    for (std::int64_t i = this_thread(); i < count << word_bits; i += threads()) {
      spread(pieces[i >> word_bits], static_cast<int>(i) & ((1 << word_bits) - 1));
    }
    return true;
  }

  /// A warp takes 32 slots.
  __device__ void settle(std::uint32_t first, std::uint32_t level) const {
    constexpr int in_flight = 4;
    const std::uint32_t slot = first + this_lane();
    const std::uint32_t marked = __ballot_sync(all_lanes, slot < slots && marks[slot]);
    if (marked == 0) return;
    list_pieces(slot, (marked >> this_lane() & 1) != 0, level);
    const std::int64_t start = std::int64_t{first} << word_bits;
    for (int done = this_lane(); done < warp_size << word_bits; done += in_flight * warp_size) {
      Word now[in_flight];
      Word before[in_flight];
      const auto is_marked = [&](int i) {
        const int word = done + i * warp_size;
        return word < warp_size << word_bits && (marked >> (word >> word_bits) & 1) != 0;
      };
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        now[i] = is_marked(i) ? __ldcg(heard + start + done + i * warp_size) : 0;
        before[i] = is_marked(i) ? __ldcg(seen + start + done + i * warp_size) : 0;
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (is_marked(i)) record(start + done + i * warp_size, now[i], now[i] & ~before[i], level);
      }
    }
  }

  __device__ void record(std::int64_t word, Word all, Word news, std::uint32_t level) const {
    fresh[word] = news;
    if (news == 0) return;
    seen[word] = all;
    for (; level != 0; level &= level - 1) atomicOr(digit(first_lane(level)) + word, news);
  }

  __device__ void list_pieces(std::uint32_t slot, bool is_marked, std::uint32_t level) const {
    const std::uint32_t strip = slot / vertices;
    std::int64_t arc = 0;
    std::int64_t end = 0;
    if (is_marked) {
      marks[slot] = false;
      arc = __ldg(arcs.offsets + slot % vertices);
      end = __ldg(arcs.offsets + slot % vertices + 1);
    }
    const auto count = static_cast<std::uint32_t>(divide_up(end - arc, Strips::piece_arcs));
    const std::uint32_t through = sum_through_lane(count);
    Word place = 0;
    if (this_lane() == warp_size - 1) place = atomicAdd(&counters->pieces[level % 2], Word{through});
    place = __shfl_sync(all_lanes, place, warp_size - 1) + through - count;
    for (; arc < end; arc += Strips::piece_arcs) {
      pieces[place++] = {arc, slot, static_cast<std::uint16_t>(strip),
                         static_cast<std::uint16_t>(min(end - arc, std::int64_t{Strips::piece_arcs}))};
    }
  }

  __device__ void spread(const Piece piece, int word) const {
    constexpr int in_flight = 8;
    const Word news = __ldcg(fresh + (std::int64_t{piece.slot} << word_bits) + word);
    if (news == 0) return;
    for (int done = 0; done < piece.arcs; done += in_flight) {
      std::uint32_t next[in_flight];
      Word known[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const int arc = min(done + i, piece.arcs - 1);
        next[i] = piece.strip * vertices + __ldg(arcs.neighbours + piece.first_arc + arc);
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        known[i] = done + i < piece.arcs ? __ldcg(heard + (std::int64_t{next[i]} << word_bits) + word) : news;
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if ((news & ~known[i]) == 0) continue;
        atomicOr(heard + (std::int64_t{next[i]} << word_bits) + word, news);
        marks[next[i]] = true;
      }
    }
  }
};

/// The rows of one pass. Bit i stands for row `first + i`, or for the row that `order` has there.
struct PassRows {
  const std::uint32_t* order;
  std::uint32_t first;
  std::uint32_t count;

  __device__ std::uint32_t operator[](std::uint32_t bit) const {
    return order != nullptr ? __ldg(order + first + bit) : first + bit;
  }
};

void start(const Pass& pass, PassRows rows, const Block& block) {
  fill(block.stream, pass.heard, 0, 2 * pass.plane_words() * sizeof(Word));
  fill(block.stream, pass.counters, 0, sizeof(Counters));
  for_each(block.stream, rows.count, [pass, rows, sources = block.sources] __device__(std::uint32_t bit) {
    const std::uint32_t word = bit / Strips::word_sources;
    const std::uint32_t slot = (word >> pass.word_bits) * pass.vertices + sources[rows[bit]];
    atomicOr(pass.heard + (std::int64_t{slot} << pass.word_bits) + word % (1 << pass.word_bits),
             Word{1} << bit % Strips::word_sources);
    pass.marks[slot] = true;
  });
}

/// A thread reads the planes across for one vertex and 32 sources. A block reads whole sectors.
constexpr int tile_vertices = 64;
constexpr int tile_sources = 256;
constexpr int tile_threads = tile_vertices * tile_sources / 32;

template <class Answer>
__global__ void __launch_bounds__(tile_threads)
    write_kernel(const Pass pass, const PassRows rows, const Rows answer, Answer weight) {
  const std::uint32_t vertex = blockIdx.x * tile_vertices + threadIdx.x % tile_vertices;
  const std::uint32_t first = blockIdx.y * tile_sources + threadIdx.x / tile_vertices * 32;
  if (vertex >= pass.vertices || first >= rows.count) return;
  const int half_bits = pass.word_bits + 1;
  const std::uint32_t slot = (first / 32 >> half_bits) * pass.vertices + vertex;
  const auto* half = reinterpret_cast<const std::uint32_t*>(pass.seen) + (std::int64_t{slot} << half_bits) +
                     first / 32 % (1 << half_bits);
  const std::uint32_t seen = __ldg(half);
  std::uint32_t levels[32]{};
#pragma unroll 4
  for (std::uint32_t digit = 0, digits = pass.counters->digits; digit < digits; ++digit) {
    const std::uint32_t bits = __ldg(half += 2 * pass.plane_words());
    const std::uint32_t turned = __funnelshift_l(bits, bits, digit);
#pragma unroll
    for (int i = 0; i < 32; ++i) levels[i] |= __funnelshift_r(turned, turned, i) & 1U << digit;
  }
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    if (first + i >= rows.count) break;
    const Answer distance = static_cast<Answer>(levels[i]) * weight;
    answer.row<Answer>(rows[first + i])[vertex] = (seen >> i & 1) != 0 ? distance : unreachable<Answer>;
  }
}

void write(const Pass& pass, PassRows rows, const Block& block, double weight) {
  const dim3 blocks(divide_up(pass.vertices, tile_vertices), divide_up(rows.count, tile_sources));
  with_distance_type(block.rows.type, [&]<class Answer>(Answer) {
    write_kernel<<<blocks, tile_threads, 0, block.stream>>>(pass, rows, block.rows,
                                                            static_cast<Answer>(weight));
  });
  gpu::check(cudaGetLastError());
}

/// Lays out a pass of some of the strips for which `memory` has room.
Pass pass_in(const Buffer& memory, const Graph& graph, const Hops& hops, Strips strips, std::int64_t used) {
  Pass pass{graph.out(Memory::device), static_cast<std::uint32_t>(graph.vertices), hops.last_level,
            strips.word_bits, static_cast<std::uint32_t>(used * graph.vertices)};
  pass.counters = memory.as<Counters>().data;
  pass.pieces = memory.as<Piece>().data + 2;
  pass.fresh = reinterpret_cast<Word*>(pass.pieces + strips.count * Strips::most_pieces(graph));
  pass.heard = pass.fresh + pass.plane_words();
  pass.seen = pass.heard + pass.plane_words();
  pass.marks = memory.as<bool>().data + memory.bytes() - strips.count * graph.vertices;
  return pass;
}

}  // namespace

Method build_bits(const Problem& problem, const Hops& hops, Strips strips, Team team) {
  const Graph& graph = problem.graph;
  const auto memory = std::make_shared<const Buffer>(strips.bytes(graph, hops), Memory::device);
  // Each pass leaves the marks clear.
  fill(problem.stream, pass_in(*memory, graph, hops, strips, 1).marks, 0, strips.count * graph.vertices);
  std::vector<std::uint32_t> ranks;
  if (strips.gathers_sources) ranks = ranks_by_place(graph, strips.width());
  Method method;
  const std::int64_t batch = strips.count * strips.width();
  method.batch = strips.gathers_sources ? batch_for_gathering(problem, batch) : batch;
  method.description = "lists of arcs, and " + std::to_string(batch) + " bits for each vertex";
  method.bytes = memory->bytes();
  method.fill = [memory, &graph, hops, strips, ranks = std::move(ranks), batch,
                 rounds = Rounds<Pass>(team)](const Block& block) {
    const Buffer order = rows_by_rank_on_device(block, ranks);
    for (std::int64_t first = 0; first < block.count; first += batch) {
      const PassRows rows{order.as<std::uint32_t>().data, static_cast<std::uint32_t>(first),
                          static_cast<std::uint32_t>(std::min(batch, block.count - first))};
      const Pass pass = pass_in(*memory, graph, hops, strips, divide_up(rows.count, strips.width()));
      start(pass, rows, block);
      rounds.run_to_end(pass, block.stream);
      write(pass, rows, block, hops.weight);
    }
  };
  return method;
}

}  // namespace warpfit::on_gpu
