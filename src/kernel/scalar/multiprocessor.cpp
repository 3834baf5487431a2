#include "kernel/scalar/multiprocessor.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace warpfit::scalar {
namespace {

constexpr Cycle never = std::numeric_limits<Cycle>::max();
constexpr int crossing_cycles = 4;
constexpr int barrier_cycles = 20;

/// The lanes that each pipeline of a scheduler takes in a cycle.
constexpr std::array<int, pipes> pipe_lanes{32, 16, 16, 4, 16, 64, 64};

/// A folded constant is in no file.
enum class File : std::uint8_t { none, scalar, vector };

struct Score {
  Cycle ready = 0;
  File file = File::none;
  bool is_loaded = false;
};

struct Warp {
  const Event* next = nullptr;
  const Event* end = nullptr;
  Cycle ready = never;  ///< When the next operation has its operands.
  Cycle resumed = 0;    ///< When it could have issued, had it needed none.
  Stall waits_for = Stall::arithmetic;
  Pipe pipe = Pipe::none;
  bool is_scalar = false;
  int block = 0;
  int scheduler = 0;
  std::vector<Score> scores;
};

struct Block {
  std::vector<Warp> warps;
  int live = 0;
  std::vector<Warp*> at_barrier;
};

struct Scheduler {
  std::vector<Warp*> warps;  ///< The oldest first. In a round robin, the one that issued longest ago.
  std::array<Cycle, pipes> free{};
  Warp* last = nullptr;
  bool issued_scalar = false;
  Cycle wake = never;
};

class Multiprocessor {
 public:
  Multiprocessor(const Machine& machine, const Code& code, const std::vector<bool>& is_scalar,
                 const Trace& trace)
      : machine_(machine),
        design_(machine.architecture),
        code_(code),
        is_scalar_(is_scalar),
        trace_(trace),
        memory_(machine.memory),
        blocks_(machine.resident_blocks) {}

  Counters run() {
    for (int place = 0; place < std::ssize(blocks_); ++place) start_block(place);
    while ((now_ = std::ranges::min_element(schedulers_, {}, &Scheduler::wake)->wake) != never) {
      // They take turns at being first to the memory pipeline.
      for (int s = 0; s < schedulers; ++s) {
        if (Scheduler& scheduler = schedulers_[(now_ + s) % schedulers]; scheduler.wake <= now_)
          tick(scheduler);
      }
      for (const int place : vacated_) start_block(place);
      vacated_.clear();
    }
    counters_.cycles = std::max(counters_.cycles, memory_.drained_at());
    counters_.traffic = memory_.traffic();
    return counters_;
  }

 private:
  void stall(Stall cause, Cycle cycles) { counters_.stalled[static_cast<int>(cause)] += cycles; }

  void start_block(int place) {
    if (started_ == std::min(machine_.blocks, trace_.blocks.size())) return;
    const std::vector<WarpTrace>& traces = trace_.blocks[started_++];
    const Cycle start = std::max(counters_.cycles, next_start_);
    next_start_ = start + machine_.start_interval;
    Block& block = blocks_[place];
    block.warps.resize(traces.size());
    block.live = static_cast<int>(traces.size());
    for (std::size_t w = 0; w < traces.size(); ++w) {
      Warp& warp = block.warps[w];
      warp.next = traces[w].data();
      warp.end = warp.next + traces[w].size();
      warp.block = place;
      warp.scheduler = static_cast<int>((place * traces.size() + w) % schedulers);
      warp.scores.assign(code_.words.size(), {});
      schedulers_[warp.scheduler].warps.push_back(&warp);
      resume(warp, start + machine_.start_latency);
    }
  }

  /// Moves on to its next operation that must be issued, and finds when that can be.
  void resume(Warp& warp, Cycle at) {
    for (; warp.next != warp.end; ++warp.next) {
      const Operation& operation = code_.operations[warp.next->operation];
      if (operation.pipe != Pipe::none) return await_operands(warp, operation, at);
      Score passed;
      for (const std::uint32_t r : operation.sources) {
        const File file = std::max(passed.file, warp.scores[r].file);
        passed = std::ranges::max(passed, warp.scores[r], {}, &Score::ready);
        passed.file = file;
      }
      for (const std::uint32_t r : operation.results) warp.scores[r] = passed;
    }
    retire(warp);
  }

  void await_operands(Warp& warp, const Operation& operation, Cycle at) {
    warp.is_scalar = is_scalar_[operation.pc];
    warp.pipe = warp.is_scalar && operation.pipe != Pipe::memory ? Pipe::scalar : operation.pipe;
    warp.ready = warp.resumed = at;
    for (const std::uint32_t r : operation.sources) {
      const Score& score = warp.scores[r];
      const bool crosses = score.file == (warp.is_scalar ? File::vector : File::scalar);
      const Cycle ready = score.ready + (crosses ? crossing_cycles : 0);
      if (ready <= warp.ready) continue;
      warp.ready = ready;
      warp.waits_for = score.is_loaded ? Stall::memory : crosses ? Stall::crossing : Stall::arithmetic;
    }
    Cycle& wake = schedulers_[warp.scheduler].wake;
    wake = std::min(wake, warp.ready);
  }

  void retire(Warp& warp) {
    Scheduler& scheduler = schedulers_[warp.scheduler];
    std::erase(scheduler.warps, &warp);
    if (scheduler.last == &warp) scheduler.last = nullptr;
    Block& block = blocks_[warp.block];
    if (--block.live == 0) vacated_.push_back(warp.block);
    open_barrier(block);
  }

  void open_barrier(Block& block) {
    if (std::ssize(block.at_barrier) < block.live) return;
    for (Warp* warp : std::exchange(block.at_barrier, {})) {
      stall(Stall::barrier, now_ + barrier_cycles - warp->resumed);
      resume(*warp, now_ + barrier_cycles);
    }
  }

  [[nodiscard]] Cycle pipe_free(const Scheduler& scheduler, Pipe pipe) const {
    const Cycle free = scheduler.free[static_cast<int>(pipe)];
    return pipe == Pipe::memory ? std::max(free, memory_.accepts_at()) : free;
  }

  [[nodiscard]] Cycle can_issue_at(const Scheduler& scheduler, const Warp& warp) const {
    return std::max(warp.ready, pipe_free(scheduler, warp.pipe));
  }

  /// The first ready warp, in the scheduler's order, that `suits`.
  Warp* pick(const Scheduler& scheduler, const auto& suits) const {
    const auto is_fit = [&](const Warp* warp) {
      return can_issue_at(scheduler, *warp) <= now_ && suits(*warp);
    };
    if (scheduler.last != nullptr && is_fit(scheduler.last)) return scheduler.last;
    const auto found = std::ranges::find_if(scheduler.warps, is_fit);
    return found == scheduler.warps.end() ? nullptr : *found;
  }

  /// A scalar-aware scheduler looks past ready warps for one that feeds the other side.
  [[nodiscard]] Warp* choose(const Scheduler& scheduler) const {
    Warp* warp = nullptr;
    if (design_.scheduler == WarpScheduler::scalar_aware)
      warp = pick(scheduler, [&](const Warp& each) { return each.is_scalar != scheduler.issued_scalar; });
    return warp != nullptr ? warp : pick(scheduler, [](const Warp&) { return true; });
  }

  void tick(Scheduler& scheduler) {
    scheduler.wake = now_ + 1;
    if (Warp* first = choose(scheduler)) {
      issue(scheduler, *first);
      Warp* second = design_.dual_dispatch ? choose(scheduler) : nullptr;
      if (second != nullptr && second->is_scalar != scheduler.issued_scalar) issue(scheduler, *second);
      return;
    }
    scheduler.wake = never;
    for (const Warp* warp : scheduler.warps)
      scheduler.wake = std::min(scheduler.wake, can_issue_at(scheduler, *warp));
  }

  /// The lanes that the operation takes up, busy or not.
  [[nodiscard]] int lanes_of(const Warp& warp) const {
    if (warp.is_scalar) return 1;
    return design_.sub_warps ? sub_warp_lanes * std::popcount(warp.next->sub_warps) : design_.warp_size;
  }

  void count(const Warp& warp, const Operation& operation, int lanes) {
    Events& events = counters_.events;
    events.arithmetic[static_cast<int>(operation.arithmetic)] += lanes;
    int words = 0;
    for (const std::uint32_t r : operation.sources)
      words += code_.words[r] * (warp.scores[r].file == File::vector ? lanes : 1);
    for (const std::uint32_t r : operation.results) words += code_.words[r] * lanes;
    events.register_words += words;
    events.cache_words += operation.pipe == Pipe::memory ? lanes : 0;
    ++counters_.issued[static_cast<int>(warp.is_scalar ? Pipe::scalar : warp.pipe)];
  }

  void occupy(Scheduler& scheduler, const Warp& warp, int lanes) {
    const Cycle blocked = std::clamp(pipe_free(scheduler, warp.pipe), warp.ready, now_);
    stall(warp.waits_for, warp.ready - warp.resumed);
    stall(Stall::pipeline, blocked - warp.ready);
    stall(Stall::not_selected, now_ - blocked);
    const int pipe = static_cast<int>(warp.pipe);
    const int cycles = (lanes + pipe_lanes[pipe] - 1) / pipe_lanes[pipe];
    scheduler.free[pipe] = now_ + cycles;
    counters_.busy[pipe] += cycles;
    counters_.cycles = now_ + 1;
  }

  void note_turn(Scheduler& scheduler, Warp& warp) const {
    scheduler.issued_scalar = warp.is_scalar;
    if (design_.scheduler == WarpScheduler::round_robin) {
      std::ranges::rotate(scheduler.warps, std::ranges::find(scheduler.warps, &warp) + 1);
    } else {
      scheduler.last = &warp;
    }
  }

  void issue(Scheduler& scheduler, Warp& warp) {
    const Event& event = *warp.next;
    const Operation& operation = code_.operations[event.operation];
    const int lanes = lanes_of(warp);
    count(warp, operation, lanes);
    occupy(scheduler, warp, lanes);
    note_turn(scheduler, warp);
    Score score{now_ + operation.latency, warp.is_scalar ? File::scalar : File::vector};
    if (operation.pipe == Pipe::memory) {
      score.ready = memory_.access(now_, event, {trace_.lines.data() + event.first_line, event.lines});
      score.is_loaded = true;
    }
    for (const std::uint32_t r : operation.results) warp.scores[r] = score;
    ++warp.next;
    if (operation.is_barrier) {
      warp.ready = never;
      warp.resumed = now_ + 1;
      blocks_[warp.block].at_barrier.push_back(&warp);
      return open_barrier(blocks_[warp.block]);
    }
    const int delay = operation.pipe == Pipe::branch && warp.next != warp.end ? operation.latency : 1;
    stall(Stall::branch, delay - 1);
    resume(warp, now_ + delay);
  }

  const Machine& machine_;
  Architecture design_;
  const Code& code_;
  const std::vector<bool>& is_scalar_;
  const Trace& trace_;
  Memory memory_;
  std::vector<Block> blocks_;
  std::array<Scheduler, schedulers> schedulers_;
  std::vector<int> vacated_;
  std::size_t started_ = 0;
  Cycle now_ = 0;
  Cycle next_start_ = 0;
  Counters counters_;
};

}  // namespace

Counters simulate(const Machine& machine, const Code& code, const std::vector<bool>& is_scalar,
                  const Trace& trace) {
  return Multiprocessor(machine, code, is_scalar, trace).run();
}

}  // namespace warpfit::scalar
