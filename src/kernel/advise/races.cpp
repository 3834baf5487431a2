#include "kernel/advise/races.hpp"

#include <algorithm>

namespace warpfit::kernel {

using ptx::Op;
using ptx::Space;

void RaceFinder::start_block(const Dim3& /*index*/) {
  ++block_;
  shared_written_.clear();
}

/// A word has one cell, and so has each byte of it for narrower accesses.
RaceFinder::Cell& RaceFinder::cell(std::uint64_t address, int bytes) {
  const std::uint64_t index = bytes >= 4 ? address / 4 : address | std::uint64_t{1} << 62;
  if (const std::uint64_t key = index / std::tuple_size_v<Page>; key != last_key_) {
    last_key_ = key;
    last_page_ = &pages_[key];
  }
  return (*last_page_)[index % last_page_->size()];
}

void RaceFinder::check(const Visit& earlier, const Visit& now) {
  const bool is_ordered =
      earlier.block == now.block && (earlier.warp == now.warp || earlier.phase != now.phase);
  if (earlier.block == 0 || is_ordered || !race_.empty()) return;
  const std::string first = program_.where(program_.code[earlier.pc]);
  const std::string second = program_.where(program_.code[now.pc]);
  race_ = "threads race at " + first + (first == second ? "" : " and " + second);
}

void RaceFinder::visit(Cell& word, const Visit& now, const ptx::Step& step, bool changes) {
  if (step.space == Space::shared && std::max(word.writer.block, word.readers[0].block) != block_) word = {};
  if (step.instruction->op == Op::ld) {
    check(word.writer, now);
    const Visit& first = word.readers[0];
    if (first.block == 0 || (first.block == now.block && first.phase != now.phase)) {
      word.readers[0] = now;
    } else if (first.block != now.block || (first.warp != now.warp && (word.readers[1].block == 0 ||
                                                                       word.readers[1].block == now.block))) {
      word.readers[1] = now;
    }
    return;
  }
  if (changes) {
    // Another lane of this very store has put another value there.
    if (word.step == step_) check({block_ + 1, now.pc}, now);
    for (const Visit& earlier : {word.writer, word.readers[0], word.readers[1]}) check(earlier, now);
    word.writer = now;
  }
  word.step = step_;
}

void RaceFinder::observe(const ptx::Step& step) {
  if (step.addresses == nullptr || step.instruction->read_only ||
      (step.space != Space::global && step.space != Space::shared))
    return;
  const Op op = step.instruction->op;
  const Visit now{block_, step.pc, static_cast<std::uint16_t>(step.phase),
                  static_cast<std::uint16_t>(step.warp)};
  copies_ |= op == Op::copy;
  ++step_;
  ptx::for_each_lane(step.mask, [&](int lane) {
    const std::uint64_t address = step.addresses[lane];
    if (step.space == Space::shared) {
      shared_written_.resize(std::max<std::size_t>(shared_written_.size(), address + step.access_bytes));
      if (op == Op::st)
        std::fill_n(shared_written_.begin() + static_cast<std::ptrdiff_t>(address), step.access_bytes, true);
      if (!shared_written_[address] && !copies_ && unwritten_read_.empty()) {
        unwritten_read_ =
            program_.where(*step.instruction) + " reads shared memory that no thread has written";
      }
    } else {
      const std::uint64_t region = ptx::GlobalMemory::region_of(address);
      if (region >= is_written_.size()) return;
      if (op == Op::st) is_written_[region] = true;
      if (!is_written_[region]) return;
    }
    for (int part = 0; op <= Op::st && part < step.access_bytes; part += 4) {
      visit(cell(address + part, step.access_bytes), now, step, (step.changed >> lane & 1) != 0);
    }
  });
}

}  // namespace warpfit::kernel
