#include "kernel/advise/recorder.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "kernel/ptx/request.hpp"

namespace warpfit::kernel {
namespace {

using enum Count;
using ptx::Op;
using ptx::Request;
using ptx::Space;
using ptx::Type;

constexpr int hit_cycles = 30;
constexpr std::size_t first_table = 1 << 10;
constexpr std::uint64_t page_key = std::uint64_t{1} << 63;

Path later(Path a, Path b) { return {std::max(a.cycles, b.cycles), std::max(a.misses, b.misses)}; }

}  // namespace

Recorder::Cost Recorder::cost_of(const ptx::Instruction& instruction) {
  const bool is_double = instruction.type == Type::f64 || instruction.source_type == Type::f64;
  const bool is_exact = instruction.name.find("approx") == std::string::npos;
  const Op op = instruction.op;
  if (op <= Op::unpack || op == Op::cvta || op == Op::cvta_to || op == Op::nop) return {0, 0, 0};
  if (ptx::is_access(op)) {
    const bool is_operand = instruction.space == Space::parameter || instruction.space == Space::frame ||
                            instruction.space == Space::constant;
    return is_operand ? Cost{0, 0, 0} : Cost{1, 0, hit_cycles};
  }
  if (ptx::is_collective(op) || op == Op::barrier) return {1, 4, 24};
  if (op == Op::div || op == Op::rem || (op >= Op::rcp && op <= Op::tanh)) {
    if (is_double) return {16, 24, 120};
    return !ptx::is_float(instruction.type) ? Cost{20, 24, 110} : is_exact ? Cost{9, 10, 60} : Cost{2, 8, 24};
  }
  if (op == Op::cvt && (ptx::is_float(instruction.type) || ptx::is_float(instruction.source_type)))
    return {1, 8, 16};
  return is_double ? Cost{1, 2, 8} : ptx::ends_block(op) ? Cost{1, 0, 12} : Cost{};
}

Recorder::Recorder(const Shape& shape, std::size_t regions)
    : tallies_(shape.program().code.size()),
      extents_(regions),
      clocks_(divide_up(shape.threads(), warp_size)) {
  for (const ptx::Instruction& instruction : shape.program().code) costs_.push_back(cost_of(instruction));
  for (Clock& clock : clocks_) clock.ready.resize(shape.program().registers.size());
}

void Recorder::start_block(const Dim3& /*index*/) {
  table_.assign(std::max(first_table, table_.size()), {});
  entries_ = 0;
  for (Clock& clock : clocks_) clock = {.ready = std::vector<Path>(clock.ready.size())};
}

std::vector<Path> Recorder::paths() const {
  std::vector<Path> totals(clocks_.size());
  std::ranges::transform(clocks_, totals.begin(), &Clock::total);
  return totals;
}

Recorder::Entry& Recorder::entry(std::uint64_t key, bool& is_new) {
  if (2 * entries_ > table_.size()) {
    std::vector<Entry> old(4 * table_.size());
    old.swap(table_);
    entries_ = 0;
    for (const Entry& each : old) {
      if (each.key != 0) entry(each.key, is_new) = each;
    }
  }
  std::size_t at = hash_bits(key, std::countr_zero(table_.size()));
  while (table_[at].key != 0 && table_[at].key != key) at = (at + 1) & (table_.size() - 1);
  is_new = table_[at].key == 0;
  entries_ += is_new ? 1 : 0;
  table_[at].key = key;
  return table_[at];
}

/// Returns whether any of it is new to the warp.
bool Recorder::record_global(const ptx::Step& step, Tally& tally, double weight) {
  const Op op = step.instruction->op;
  const bool writes = op == Op::st || op == Op::atom;
  Request request(step);
  const std::uint64_t region = ptx::GlobalMemory::region_of(request.addresses[0]);
  if (region >= extents_.size()) return false;  // A copy of no bytes may have any address.
  Extent& extent = extents_[region];
  extent.first = std::min(extent.first, request.addresses[0]);
  extent.last = std::max(extent.last, std::min(*(request.end() - 1), ptx::region_address(region + 1)));
  extent.is_written |= writes;
  tally[writes ? stores : loads] += weight;
  tally[needed_sectors] += weight * static_cast<double>(divide_up(request.count * step.access_bytes, 32));
  tally[cache_passes] += weight * request.passes();
  tally[atomic_lanes] += op == Op::atom ? weight * std::popcount(step.mask) : 0;
  bool misses = op == Op::atom;
  for (const std::uint64_t* at = request.begin(); at != request.end();) {
    const std::uint64_t line = *at / 128;
    unsigned sectors = 0;
    for (; at != request.end() && *at / 128 == line; ++at) sectors |= 1U << (*at / 32 % 4);
    bool is_new = false;
    Entry& seen = entry(line, is_new);
    if (seen.warp != step.warp) seen.by_warp = 0;
    const auto new_among = [&](unsigned known) {
      return weight * static_cast<double>(0x4332'3221'3221'2110 >> 4 * (sectors & ~known) & 7);
    };
    tally[lines] += weight;
    tally[atomic_lines] += op == Op::atom ? weight : 0;
    tally[writes ? store_sectors : load_sectors] += new_among(0);
    tally[writes ? block_stored : block_sectors] += new_among(seen.stored | (writes ? 0 : seen.loaded));
    tally[warp_sectors] += writes ? 0 : new_among(seen.by_warp);
    extent.sectors += new_among(seen.stored | seen.loaded);
    misses |= (sectors & ~seen.by_warp) != 0;
    (writes ? seen.stored : seen.loaded) |= sectors;
    seen.by_warp |= sectors;
    seen.warp = step.warp;
    if (!is_new) continue;
    tally[block_lines] += weight;
    entry(line / 16 | page_key, is_new);
    tally[block_pages] += is_new ? weight : 0;
  }
  return misses;
}

void Recorder::advance_clock(const ptx::Step& step, Path latency) {
  const ptx::Instruction& instruction = *step.instruction;
  Clock& clock = clocks_[step.warp];
  Path start = clock.floor;
  if (instruction.op == Op::ld && !instruction.read_only && step.space == Space::global)
    start = later(start, clock.stored);
  if (instruction.guard.is_register()) start = later(start, clock.ready[instruction.guard.index]);
  for (const ptx::Operand& source : instruction.sources) {
    if (source.is_register()) start = later(start, clock.ready[source.index]);
  }
  for (const ptx::Operand& result : instruction.results) {
    if (result.is_register())
      clock.ready[result.index] = {start.cycles + latency.cycles, start.misses + latency.misses};
  }
  const Path now = later(start, {clock.now.cycles + costs_[step.pc].issued, clock.now.misses});
  clock.total.cycles += step.weight * (now.cycles - clock.now.cycles);
  clock.total.misses += step.weight * (now.misses - clock.now.misses);
  clock.now = now;
  if (instruction.op == Op::st && step.space == Space::global) clock.stored = start;
  if (ptx::ends_block(instruction.op) || instruction.op == Op::barrier)
    clock.floor = {now.cycles + latency.cycles, now.misses};
}

void Recorder::observe(const ptx::Step& step) {
  const Cost& cost = costs_[step.pc];
  const double weight = blocks_ * step.weight;
  Tally& tally = tallies_[step.pc];
  tally[executed] += weight;
  tally[issued] += weight * cost.issued;
  tally[busy_lanes] += weight * cost.issued * std::popcount(step.active);
  tally[slow_cycles] += weight * cost.slow_cycles;
  Path latency{cost.latency, 0};
  if (step.instruction->op == Op::barrier) tally[barriers] += weight;
  if (step.addresses != nullptr && step.mask != 0) {
    if (step.space == Space::global) {
      latency.misses = record_global(step, tally, weight) ? 1 : 0;
    } else if (step.space == Space::shared) {
      Request request(step);
      const auto clashes =
          step.instruction->op == Op::atom ? divide_up(std::popcount(step.mask), request.count) : 1;
      tally[shared_requests] += weight;
      tally[shared_passes] += weight * static_cast<double>(request.passes() * clashes);
      tally[shared_needed] += weight * static_cast<double>(divide_up(request.count * step.access_bytes, 128));
    } else if (step.space == Space::local) {
      tally[cache_passes] += weight;
    }
  }
  advance_clock(step, latency);
}

}  // namespace warpfit::kernel
