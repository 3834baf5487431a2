#include "kernel/scalar/trace.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "kernel/ptx/request.hpp"
#include "kernel/scalar/uniformity.hpp"

namespace warpfit::scalar {
namespace {

using ptx::Op;
using ptx::Space;

constexpr std::int64_t ample_instructions = 1'000'000;  // More waves than this hardly change the result.
constexpr std::int64_t most_instructions = 30'000'000;  // A trace takes about 20 bytes for each.
constexpr std::size_t most_lines = 60'000'000;          // And 8 for each of these.
constexpr std::int64_t least_waves = 2;                 // The first is unlike the rest: all start at once.

/// The banks serve 128 bytes of results in a pass, so a wide request goes in parts, unless it is a broadcast.
int passes_of(const ptx::Step& step, ptx::Request& request) {
  const int lanes = 128 / std::max(4, step.access_bytes);
  if (request.count <= 4 || std::bit_width(step.mask) <= lanes) return request.passes();
  int passes = 0;
  ptx::Step part = step;
  for (ptx::Mask lanes_mask = (ptx::Mask{1} << lanes) - 1; lanes_mask != 0; lanes_mask <<= lanes) {
    part.mask = step.mask & lanes_mask;
    passes += part.mask != 0 ? ptx::Request(part).passes() : 0;
  }
  return passes;
}

/// Leaves each line once, in order, and room for as many again.
void merge(std::vector<Line>& lines) {
  std::ranges::sort(lines);
  std::size_t kept = 0;
  for (const Line line : lines) {
    if (kept == 0 || number_of(lines[kept - 1]) != number_of(line)) lines[kept++] = line;
    lines[kept - 1] |= line;
  }
  lines.resize(kept);
  lines.reserve(2 * kept + 4096);
}

/// Collects each warp's steps until they make up a schedule, and then puts them in its order.
class Recorder : public ptx::Observer {
 public:
  Recorder(const ptx::Program& program, const ptx::Flow& flow, const Code& code, std::int64_t warps,
           int warp_size)
      : flow_(flow), code_(code), local_bytes_(program.local_bytes), warp_size_(warp_size), held_(warps) {
    trace.executed.resize(program.code.size());
    trace.uniform.resize(program.code.size());
  }

  void start_block(const Dim3& /*index*/) override { trace.blocks.emplace_back(held_.size()); }

  void observe(const ptx::Step& step) override {
    ++trace.executed[step.pc];
    trace.uniform[step.pc] += is_uniform(step) ? 1 : 0;
    Held& held = held_[step.warp];
    const int block = flow_.block_of[step.pc];
    const std::uint32_t length = flow_.blocks[block].end - flow_.blocks[block].begin;
    const std::uint32_t place = step.pc - flow_.blocks[block].begin;
    if (block != held.block || place != held.steps.size() % length) release(step.warp);
    held.block = block;
    if (held.steps.empty()) held.steps.resize(place);  // These lanes waited in the middle of the block.
    held.steps.push_back(describe(step));
    const Schedule unrolled = code_.unrolled[block];
    if (unrolled.end > 0 && held.steps.size() == std::size_t{unrolled_trips} * length) {
      emit(step.warp, unrolled, 0);
      held.steps.clear();
    }
  }

  void end_block() {
    for (int warp = 0; warp < std::ssize(held_); ++warp) {
      release(warp);
      trace.blocks.back()[warp].shrink_to_fit();
    }
  }

  Trace trace;
  std::vector<Line> loaded;  ///< Of global memory.
  std::vector<Line> stored;

 private:
  struct Held {
    int block = 0;
    std::vector<Event> steps;  ///< One that has no sub-warps was not executed.
  };

  void emit(int warp, Schedule schedule, std::size_t first) {
    const std::vector<Event>& steps = held_[warp].steps;
    for (std::uint32_t at = schedule.begin; at < schedule.end; ++at) {
      const std::size_t step = first + code_.operations[at].step;
      if (step < steps.size() && steps[step].sub_warps != 0)
        trace.blocks.back()[warp].emplace_back(steps[step]).operation = at;
    }
  }

  void release(int warp) {
    Held& held = held_[warp];
    const ptx::BasicBlock& block = flow_.blocks[held.block];
    for (std::size_t first = 0; first < held.steps.size(); first += block.end - block.begin)
      emit(warp, code_.blocks[held.block], first);
    held.steps.clear();
  }

  Event describe(const ptx::Step& step) {
    Event event{.first_line = static_cast<std::uint32_t>(trace.lines.size()), .passes = 1};
    for (int group = 0; group * sub_warp_lanes < warp_size_; ++group)
      event.sub_warps |= (step.active >> group * sub_warp_lanes & 0xff) != 0 ? 1U << group : 0;
    if (step.addresses == nullptr || step.mask == 0 || step.space > Space::constant) return event;
    if (trace.lines.size() > most_lines)
      throw ptx::TooLong("the kernel touches too many cache lines to trace");
    const Op op = step.instruction->op;
    event.access = op == Op::copy ? Op::ld : op;
    ptx::Request request(step);
    const std::int64_t turns = op == Op::atom ? divide_up(std::popcount(step.mask), request.count) : 1;
    const std::int64_t passes =
        step.space == Space::constant ? request.count : passes_of(step, request) * turns;
    event.passes = std::min<std::int64_t>(passes, UINT8_MAX);
    if (step.space == Space::global) add_global(request, event.access == Op::ld ? loaded : stored);
    if (step.space == Space::local) add_local(request, step);
    event.lines = std::min<std::size_t>(trace.lines.size() - event.first_line, UINT8_MAX);
    return event;
  }

  void add_global(ptx::Request& request, std::vector<Line>& touched) {
    const std::size_t first = trace.lines.size();
    for (const std::uint64_t address : request) {
      if (trace.lines.size() == first || number_of(trace.lines.back()) != address / 128)
        trace.lines.push_back(address / 128 << 4);
      trace.lines.back() |= 1U << (address / 32 % 4);
    }
    touched.insert(touched.end(), trace.lines.begin() + static_cast<std::ptrdiff_t>(first),
                   trace.lines.end());
    if (touched.size() + ptx::most_lanes > touched.capacity()) merge(touched);
  }

  /// The lanes' words lie side by side, so a warp has a line for each word of a thread.
  void add_local(ptx::Request& request, const ptx::Step& step) {
    const std::uint64_t warp = trace.blocks.size() * held_.size() + step.warp;
    for (const std::uint64_t address : request)
      trace.lines.push_back((ptx::local_window / 128 + warp * local_bytes_ / 4 + address / 4) << 4 | 15);
  }

  const ptx::Flow& flow_;
  const Code& code_;
  std::uint64_t local_bytes_;
  int warp_size_;
  std::vector<Held> held_;
};

/// For each region.
std::vector<double> distinct_bytes(std::vector<Line>& lines, std::size_t regions) {
  merge(lines);
  std::vector<double> bytes(regions);
  for (const Line line : lines) {
    const std::uint64_t region = ptx::GlobalMemory::region_of(number_of(line) * 128);
    if (region < regions) bytes[region] += 32 * std::popcount(sectors_of(line));
  }
  return bytes;
}

/// The other blocks touch as much again, up to the size of each buffer.
void add_footprint(Recorder& recorder, const std::vector<ptx::Contents>& regions, double scale) {
  Trace& trace = recorder.trace;
  const std::vector<double> loaded = distinct_bytes(recorder.loaded, regions.size());
  const std::vector<double> stored = distinct_bytes(recorder.stored, regions.size());
  for (std::size_t r = 0; r < regions.size(); ++r) {
    const auto whole = [&](double bytes) {
      return std::min(bytes * scale, static_cast<double>(regions[r].bytes));
    };
    trace.loaded_bytes += loaded[r];
    trace.stored_bytes += stored[r];
    trace.all_loaded_bytes += whole(loaded[r]);
    trace.all_stored_bytes += whole(stored[r]);
    trace.all_touched_bytes += whole(std::max(loaded[r], stored[r]));
  }
}

/// One from each of `count` equal parts of the grid, at places in them that follow no row or column.
Dim3 sampled_block(const Dim3& grid, std::int64_t number, std::int64_t count) {
  const auto first = static_cast<double>(number);
  const double place = first + std::fmod(0.5 + first * std::numbers::phi, 1.0);
  const double each = static_cast<double>(ptx::volume(grid)) / static_cast<double>(count);
  return ptx::position_in(grid, std::min(ptx::volume(grid) - 1, static_cast<std::int64_t>(place * each)));
}

}  // namespace

Trace record(const ptx::Program& program, const ptx::Flow& flow, const Code& code, const ptx::Launch& launch,
             const std::vector<ptx::Contents>& regions, const Sampling& sampling) {
  ptx::RunOptions options{.warp_size = sampling.warp_size, .most_instructions = most_instructions};
  std::int64_t count = sampling.blocks;
  if (count > least_waves * sampling.wave) {
    ptx::GlobalMemory memory(regions);
    ptx::Interpreter trial(program, flow, launch, memory, options);
    trial.run_block(sampled_block(launch.grid, 0, 1));
    const std::int64_t wave_instructions = trial.executed() * sampling.wave;
    const std::int64_t fewest = least_waves * wave_instructions < most_instructions / 2 ? least_waves : 1;
    count = std::min(count, std::max(fewest, ample_instructions / wave_instructions) * sampling.wave);
  }
  Recorder recorder(program, flow, code, divide_up(ptx::volume(launch.block), sampling.warp_size),
                    sampling.warp_size);
  options.observer = &recorder;
  ptx::GlobalMemory memory(regions);
  ptx::Interpreter interpreter(program, flow, launch, memory, options);
  for (std::int64_t number = 0; number < count; ++number) {
    interpreter.run_block(sampled_block(launch.grid, number, count));
    recorder.end_block();
  }
  add_footprint(recorder, regions,
                static_cast<double>(ptx::volume(launch.grid)) / static_cast<double>(count));
  return std::move(recorder.trace);
}

}  // namespace warpfit::scalar
