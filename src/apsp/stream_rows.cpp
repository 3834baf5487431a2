// Streams an answer in blocks. From a GPU, three things go on at once: a second thread computes the next
// block, a second stream copies the next piece of this block to pinned memory, and the caller reads this
// piece.
#include <algorithm>
#include <array>
#include <future>

#include "apsp/delivery.hpp"
#include "core/element.hpp"
#include "core/gpu.hpp"

namespace warpfit::apsp {
namespace {

using Take = std::function<void(const RowBlock&)>;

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

void stream_in_turn(Solver& solver, Slab slab, const Take& take) {
  const Buffer buffer(slab.bytes(), slab.memory, solver.reduced().home.stream);
  slab.data = buffer.as<char>().data;
  for (std::int64_t first = 0; first < solver.reduced().rows(); first += slab.capacity) {
    const std::int64_t count = std::min(slab.capacity, solver.reduced().rows() - first);
    solver.write({first, count, slab.data, slab.predecessors(0)});
    take(slab.block(first, count));
  }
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

void stream_to_host(Solver& solver, const Slab& shape, const Take& take) {
  const std::int64_t rows = solver.reduced().rows();
  const std::int64_t step = shape.capacity;
  const std::array buffers{Buffer(shape.bytes(), Memory::device),
                           Buffer(rows > step ? shape.bytes() : 0, Memory::device)};
  const auto slab_at = [&](std::int64_t first) {
    Slab slab = shape;
    slab.data = buffers.at(first / step % 2).as<char>().data;
    return slab;
  };
  const auto start = [&, device = gpu::current_device()](std::int64_t first) {
    return std::async(std::launch::async,
                      [&solver, device, first, count = std::min(step, rows - first), slab = slab_at(first)] {
                        gpu::set_device(device);
                        solver.write({first, count, slab.data, slab.predecessors(0)});
                      });
  };
  std::future<void> computing = start(0);
  Download download(shape, rows);
  for (std::int64_t first = 0; first < rows; first += step) {
    computing.get();
    if (first + step < rows) computing = start(first + step);
    download.hand_over(slab_at(first), first, std::min(step, rows - first), take);
  }
}

void stream_to_device(Solver& solver, const Slab& shape, const Take& take) {
  const Buffer buffer(shape.bytes(), Memory::device);
  Slab slab = shape;
  slab.data = buffer.as<char>().data;
  slab.memory = Memory::device;
  stream_in_turn(solver, shape, [&](const RowBlock& block) {
    copy_bytes(slab.data, block.distances.data, slab.bytes());
    take(slab.block(block.first_row, block.rows));
  });
}

}  // namespace

void stream_rows(Solver& solver, const Streaming& streaming, const Take& take) {
  const Reduced& reduced = solver.reduced();
  if (reduced.rows() == 0) return;
  Slab slab{nullptr, reduced.home.memory, 0, reduced.columns(), reduced.answer, streaming.predecessors};
  const bool copies = streaming.memory != slab.memory;
  slab.capacity = solver.block_rows((copies ? 2 : 1) * slab.entry_bytes(), streaming.predecessors);
  if (!copies) return stream_in_turn(solver, slab, take);
  slab.memory == Memory::device ? stream_to_host(solver, slab, take) : stream_to_device(solver, slab, take);
}

}  // namespace warpfit::apsp
