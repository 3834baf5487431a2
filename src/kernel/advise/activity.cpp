// Blocks fall in classes: along each axis, the last one, which may hang over the edge, and all the others.
// Each class is sampled at the same fractions of the grid for every shape, so that chance favours none.
#include "kernel/advise/activity.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "kernel/advise/recorder.hpp"

namespace warpfit::kernel {
namespace {

constexpr std::int64_t most_instructions = 20'000'000;
constexpr std::int64_t ample_instructions = 12'000;  // A cheap kernel gets more blocks, up to about this.
constexpr double least_share = 0.02;                 // A smaller class is counted with the interior.
constexpr int most_samples = 16;

struct Sample {
  Dim3 index{};
  double blocks = 0;
};

Dim3 interior_block(const Dim3& extents, int number, int count) {
  constexpr std::array strides{1, 5, 11};  // Odd, so that each axis visits all its strata.
  Dim3 index{};
  for (int axis = 0; axis < 3; ++axis) {
    const double fraction = ((number * strides[axis] + axis * count / 4) % count + 0.47) / count;
    index[axis] = static_cast<std::int64_t>(fraction * static_cast<double>(extents[axis]));
  }
  return index;
}

std::vector<Sample> choose_blocks(const Dim3& grid, int count) {
  Dim3 interior = grid;
  for (std::int64_t& extent : interior)
    extent -= extent > 1 && least_share * static_cast<double>(extent) < 1 ? 1 : 0;
  std::vector<Sample> samples;
  for (int edges = 0; edges < 8; ++edges) {
    Dim3 extents = interior;
    for (int axis = 0; axis < 3; ++axis) {
      if ((edges >> axis & 1) != 0) extents[axis] = grid[axis] - interior[axis];
    }
    const auto blocks = static_cast<double>(ptx::volume(extents));
    const auto taken = static_cast<int>(std::min(blocks, edges == 0 ? count : 1.0));
    for (int number = 0; number < taken; ++number) {
      Sample each{
          taken == blocks ? ptx::position_in(extents, number) : interior_block(extents, number, taken),
          blocks / taken};
      for (int axis = 0; axis < 3; ++axis) each.index[axis] += (edges >> axis & 1) * interior[axis];
      samples.push_back(each);
    }
  }
  return samples;
}

void add(Path& sum, Path path, double share) {
  sum.cycles += share * path.cycles;
  sum.misses += share * path.misses;
}

void add_paths(Activity& activity, const std::vector<Path>& paths, double share) {
  const Path slowest = std::ranges::max(paths, {}, &Path::cycles);
  for (const Path& path : paths) add(activity.warp, path, share / static_cast<double>(paths.size()));
  add(activity.block, slowest, share);
  activity.longest = std::ranges::max(activity.longest, slowest, {}, &Path::cycles);
}

void add_tallies(Activity& activity, const Recorder& recorder, const Shape& shape,
                 const std::vector<ptx::Contents>& regions) {
  for (std::size_t pc = 0; const Tally& tally : recorder.tallies()) {
    const ptx::Instruction& instruction = shape.program().code[pc++];
    Tally& line =
        activity.lines[instruction.place.line > 0 ? instruction.place : ptx::Place{-1, instruction.ptx_line}];
    for (std::size_t c = 0; c < tally.counts.size(); ++c) {
      line.counts[c] += tally.counts[c];
      activity.total.counts[c] += tally.counts[c];
    }
  }
  for (std::size_t r = 0; const Extent& extent : recorder.extents()) {
    const auto span = static_cast<double>(std::min(regions[r++].bytes, extent.last - extent.first + 32));
    const double bytes = std::min(span, 32 * extent.sectors);
    activity.touched_bytes += bytes;
    activity.written_bytes += extent.is_written ? bytes : 0;
  }
}

Activity sample_with(const Shape& shape, const std::vector<ptx::Contents>& regions, ptx::Loops loops,
                     bool& skipped_trips) {
  ptx::GlobalMemory memory(regions);
  Recorder recorder(shape, regions.size());
  ptx::Interpreter interpreter(
      shape.program(), shape.variant->kernel.flow, shape.launch, memory,
      {.loops = loops, .most_instructions = most_instructions, .observer = &recorder});
  Activity activity;
  try {
    // The first and last blocks show the ends of what is touched, and any overrun, but weigh nothing.
    recorder.weigh_next_block(0);
    interpreter.run_block({});
    const std::int64_t affordable =
        std::clamp<std::int64_t>(ample_instructions / interpreter.executed(), 2, most_samples);
    if (shape.blocks() > 1) interpreter.run_block(ptx::position_in(shape.launch.grid, shape.blocks() - 1));
    memory = ptx::GlobalMemory(regions);
    for (const Sample& each :
         choose_blocks(shape.launch.grid, static_cast<int>(std::bit_floor<std::uint64_t>(affordable)))) {
      recorder.weigh_next_block(each.blocks);
      interpreter.run_block(each.index);
      add_paths(activity, recorder.paths(), each.blocks / static_cast<double>(shape.blocks()));
    }
  } catch (const ptx::Fault&) {
    skipped_trips = interpreter.skipped_trips();
    throw;
  }
  add_tallies(activity, recorder, shape, regions);
  activity.interpreted = interpreter.executed();
  return activity;
}

}  // namespace

Activity sample(const Shape& shape, const std::vector<ptx::Contents>& regions) {
  bool skipped_trips = false;
  try {
    return sample_with(shape, regions, ptx::Loops::sampled, skipped_trips);
  } catch (const ptx::Fault& fault) {
    if (!skipped_trips) throw;
    // The skipping may be at fault, as where a counter wraps round.
    try {
      return sample_with(shape, regions, ptx::Loops::whole, skipped_trips);
    } catch (const ptx::TooLong&) {
      throw fault;
    }
  }
}

}  // namespace warpfit::kernel
