// Streams an answer in blocks. From a GPU, three things go on at once: a second thread computes the next
// block, a second stream copies the next piece of this block to pinned memory, and the caller reads this
// piece.
#include <algorithm>
#include <array>
#include <atomic>
#include <future>

#include "apsp/delivery.hpp"
#include "core/element.hpp"
#include "core/gpu.hpp"
#include "core/interruption.hpp"

namespace warpfit::apsp {
namespace {

using Take = std::function<void(const RowBlock&)>;
using Blocks = std::vector<RowRange>;

/// Pinning costs as much as copying the same bytes many times, so pieces are far smaller than blocks.
constexpr std::int64_t piece_bytes = 16 << 20;

/// Where rows lie, with their predecessors behind their distances.
struct Slab {
  char* data = nullptr;
  Memory memory = Memory::host;
  std::int64_t capacity = 0;  ///< In rows.
  std::int64_t columns = 0;
  ElementType type = ElementType::f64;
  bool has_predecessors = false;

  [[nodiscard]] int entry_bytes() const { return bytes_of(type) + (has_predecessors ? 4 : 0); }
  [[nodiscard]] std::int64_t bytes() const { return capacity * columns * entry_bytes(); }
  [[nodiscard]] char* distances(std::int64_t row) const { return data + row * columns * bytes_of(type); }
  [[nodiscard]] std::uint32_t* predecessors(std::int64_t row) const {
    return has_predecessors ? reinterpret_cast<std::uint32_t*>(distances(capacity)) + row * columns : nullptr;
  }

  [[nodiscard]] RowBlock block(std::int64_t first, std::int64_t count) const {
    const std::size_t size = count * columns;
    return {first,
            count,
            array_of(data, size, memory, type),
            {predecessors(0), has_predecessors ? size : 0, memory}};
  }
};

void stream_in_turn(Solver& solver, const Blocks& blocks, Slab slab, const Take& take) {
  const Buffer buffer(slab.bytes(), slab.memory, solver.reduced().home.stream);
  slab.data = buffer.as<char>().data;
  for (const auto [first, count] : blocks) {
    solver.write({first, count, slab.data, slab.predecessors(0)});
    take(slab.block(first, count));
  }
}

void stream_ahead(Solver& solver, const Blocks& blocks, Slab slab, const Take& take) {
  const std::array buffers{Buffer(slab.bytes(), Memory::host), Buffer(slab.bytes(), Memory::host)};
  std::future<void> taking;
  for (std::size_t turn = 0; const auto [first, count] : blocks) {
    slab.data = buffers.at(turn++ % 2).as<char>().data;
    solver.write({first, count, slab.data, slab.predecessors(0)});
    if (taking.valid()) taking.get();
    taking = std::async(std::launch::async, std::cref(take), slab.block(first, count));
  }
  taking.get();
}

class Download {
 public:
  Download(const Slab& block, std::int64_t all_rows) : pieces_{block, block} {
    const std::int64_t row_bytes = std::max<std::int64_t>(1, block.columns * block.entry_bytes());
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      Slab& piece = pieces_.at(i);
      piece.memory = Memory::host;
      piece.capacity = std::clamp<std::int64_t>(piece_bytes / row_bytes, 1, block.capacity);
      if (all_rows > 2 * piece.capacity) {
        pinned_.at(i).reset(gpu::allocate_pinned(piece.bytes()));
        piece.data = static_cast<char*>(pinned_.at(i).get());
      } else {
        pageable_.at(i) = Buffer(piece.bytes(), Memory::host);
        piece.data = pageable_.at(i).as<char>().data;
      }
    }
  }

  void hand_over(const Slab& block, std::int64_t first, std::int64_t count, const Take& take) {
    const std::int64_t step = pieces_[0].capacity;
    const auto queue = [&](std::int64_t row) {
      const Slab& piece = pieces_.at(row / step % 2);
      const std::int64_t entries = std::min(step, count - row) * block.columns;
      gpu::queue_copy(piece.data, block.distances(row), entries * bytes_of(block.type), stream_.get());
      if (block.has_predecessors)
        gpu::queue_copy(piece.predecessors(0), block.predecessors(row), entries * 4, stream_.get());
    };
    queue(0);
    for (std::int64_t row = 0; row < count; row += step) {
      gpu::wait(stream_.get());
      if (row + step < count) queue(row + step);
      take(pieces_.at(row / step % 2).block(first + row, std::min(step, count - row)));
    }
  }

 private:
  using Pinned = std::unique_ptr<void, decltype([](void* data) { gpu::release_pinned(data); })>;

  std::array<Slab, 2> pieces_;
  std::array<Pinned, 2> pinned_;
  std::array<Buffer, 2> pageable_;
  // Last, so that its copies end before their memory goes.
  std::unique_ptr<CUstream_st, decltype(&gpu::release_stream)> stream_{gpu::make_stream(),
                                                                       gpu::release_stream};
};

void stream_to_host(Solver& solver, const Blocks& blocks, const Slab& shape, const Take& take) {
  const std::array buffers{Buffer(shape.bytes(), Memory::device),
                           Buffer(blocks.size() > 1 ? shape.bytes() : 0, Memory::device)};
  const auto slab_of = [&](std::size_t turn) {
    Slab slab = shape;
    slab.data = buffers.at(turn % 2).as<char>().data;
    return slab;
  };
  std::atomic<bool> abandoned = false;
  const auto start = [&, device = gpu::current_device()](std::size_t turn) {
    return std::async(std::launch::async, [&, device, block = blocks[turn], slab = slab_of(turn)] {
      const Interruption interruption([&](const Stage& /*stage*/) {
        if (abandoned) throw Error("the block is no longer wanted");
      });
      gpu::set_device(device);
      solver.write({block.first, block.count, slab.data, slab.predecessors(0)});
    });
  };
  std::future<void> computing = start(0);
  try {
    Download download(shape, solver.reduced().rows());
    for (std::size_t turn = 0; turn < blocks.size(); ++turn) {
      while (computing.wait_for(Interruption::interval) != std::future_status::ready)
        checkpoint("sources", blocks[turn].first, solver.reduced().rows());
      computing.get();
      if (turn + 1 < blocks.size()) computing = start(turn + 1);
      download.hand_over(slab_of(turn), blocks[turn].first, blocks[turn].count, take);
    }
  } catch (...) {
    abandoned = true;
    throw;
  }
}

void stream_to_device(Solver& solver, const Blocks& blocks, const Slab& shape, const Take& take) {
  const Buffer buffer(shape.bytes(), Memory::device);
  Slab slab = shape;
  slab.data = buffer.as<char>().data;
  slab.memory = Memory::device;
  stream_in_turn(solver, blocks, shape, [&](const RowBlock& block) {
    copy_bytes(slab.data, block.distances.data, slab.bytes());
    take(slab.block(block.first_row, block.rows));
  });
}

}  // namespace

Blocks start_run(Solver& solver, RowRanges ranges, std::int64_t most_rows) {
  Blocks blocks;
  for (const auto [first, count] : ranges) {
    for (std::int64_t done = 0; done < count; done += most_rows)
      blocks.push_back({first + done, std::min(most_rows, count - done)});
  }
  solver.start_at(blocks.empty() ? 0 : blocks.front().first);
  return blocks;
}

void stream_rows(Solver& solver, RowRanges ranges, const Streaming& streaming, const Take& take,
                 bool overlaps) {
  const Reduced& reduced = solver.reduced();
  Slab slab{nullptr, reduced.home.memory, 0, reduced.columns(), reduced.answer, streaming.predecessors};
  const bool copies = streaming.memory != slab.memory;
  const int held_bytes = (copies || overlaps ? 2 : 1) * slab.entry_bytes();
  const Blocks blocks = start_run(solver, ranges, solver.block_rows(held_bytes, streaming.predecessors));
  if (blocks.empty()) return;
  slab.capacity = std::ranges::max(blocks, {}, &RowRange::count).count;
  if (copies)
    return (slab.memory == Memory::device ? stream_to_host : stream_to_device)(solver, blocks, slab, take);
  overlaps ? stream_ahead(solver, blocks, slab, take) : stream_in_turn(solver, blocks, slab, take);
}

}  // namespace warpfit::apsp
