#include "kernel/ptx/interpreter.hpp"

#include <string>

#include "core/arithmetic.hpp"
#include "kernel/ptx/execute.hpp"
#include "kernel/ptx/warp.hpp"

namespace warpfit::ptx {
namespace {

constexpr std::int64_t turn_instructions = 1 << 14;  // A warp that spins on a flag must let the others run.
constexpr int barriers = 16;
constexpr int rank_bits = 24;  // Between two blocks, room for the loops that end at the first.
constexpr std::int64_t most_shared_bytes = 256 << 10;
constexpr int specials = static_cast<int>(Special::count);

using State = Group::State;

std::string text_of(const Dim3& at) {
  return '(' + std::to_string(at[0]) + ", " + std::to_string(at[1]) + ", " + std::to_string(at[2]) + ')';
}

struct Barrier {
  std::uint64_t arrived = 0;   ///< Threads, in whole warps.
  std::uint64_t expected = 0;  ///< 0 for all that have not exited.
  std::uint64_t voters = 0;
  std::uint64_t ayes = 0;
  Mode mode = Mode::none;
};

}  // namespace

class Interpreter::Machine {
 public:
  Machine(const Program& program, const Flow& flow, const Launch& launch, GlobalMemory& memory,
          const RunOptions& options)
      : launch(launch),
        program_(program),
        flow_(flow),
        memory_(memory),
        options_(options),
        lanes_(options.warp_size),
        skipper_(program, flow, options) {
    if (lanes_ < 1 || lanes_ > most_lanes) throw InputError("a warp has 1 to 64 lanes");
    if (std::ranges::min(launch.block) < 1 || std::ranges::max(launch.block) > 1024 ||
        volume(launch.block) > 1024) {
      throw InputError("a block has 1 to 1024 threads");
    }
    if (launch.shared_bytes < 0 || launch.shared_bytes > most_shared_bytes)
      throw InputError("no GPU has that much shared memory");
    for (const std::uint64_t constant : program.constants)
      constants_.insert(constants_.end(), lanes_, constant);
    shared_.resize(program.shared_bytes + launch.shared_bytes);
    warps_.resize(divide_up(volume(launch.block), lanes_));
    for (int w = 0; w < std::ssize(warps_); ++w) prepare(warps_[w], w);
  }

  void run_block(const Dim3& index) {
    index_ = index;
    step_.phase = 0;
    barriers_ = {};
    std::ranges::fill(shared_, std::byte{});
    for (int w = 0; w < std::ssize(warps_); ++w) start(warps_[w], w);
    if (options_.observer != nullptr) options_.observer->start_block(index);
    const auto is_live = [](const Warp& warp) { return !warp.groups.empty(); };
    while (const std::int64_t live = std::ranges::count_if(warps_, is_live)) {
      bool moved = open_barriers(live);
      for (int w = 0; w < std::ssize(warps_); ++w) {
        if (is_live(warps_[w]) && warps_[w].barrier == nowhere) {
          take_turn(w);
          moved = true;
        }
      }
      if (!moved)
        fail(std::ranges::find_if(warps_, is_live)->groups[0].pc,
             "the block waits at a barrier that not all of it reaches");
    }
  }

  Launch launch;
  std::int64_t executed = 0;
  bool skipped_trips = false;

 private:
  std::uint64_t* special_row(Warp& warp, Special special) const {
    return &warp.rows[(program_.registers.size() + static_cast<int>(special)) * lanes_];
  }

  void prepare(Warp& warp, int number) const {
    warp.rows.resize((program_.registers.size() + specials) * lanes_);
    warp.local.resize(program_.local_bytes * lanes_);
    warp.trips.resize(flow_.loops.size());
    for (int lane = 0; lane < lanes_; ++lane) {
      const auto set = [&](Special special, std::uint64_t value) {
        special_row(warp, special)[lane] = value;
      };
      const Dim3 thread = position_in(launch.block, number * lanes_ + lane);
      for (int axis = 0; axis < 3; ++axis) {
        set(along(Special::tid_x, axis), thread[axis]);
        set(along(Special::ntid_x, axis), launch.block[axis]);
        set(along(Special::nctaid_x, axis), launch.grid[axis]);
      }
      const Mask own = Mask{1} << lane;
      set(Special::laneid, lane);
      set(Special::warpid, number);
      set(Special::warp_size, lanes_);
      set(Special::lanemask_eq, own);
      set(Special::lanemask_lt, own - 1);
      set(Special::lanemask_le, own | (own - 1));
      set(Special::lanemask_gt, ~(own | (own - 1)));
      set(Special::lanemask_ge, ~(own - 1));
      set(Special::dynamic_smem_size, launch.shared_bytes);
    }
  }

  void start(Warp& warp, int number) const {
    for (int axis = 0; axis < 3; ++axis)
      std::fill_n(special_row(warp, along(Special::ctaid_x, axis)), lanes_, index_[axis]);
    std::ranges::fill(warp.local, std::byte{});
    const std::int64_t threads = std::min<std::int64_t>(lanes_, volume(launch.block) - number * lanes_);
    warp.groups = {{.mask = ~Mask{0} >> (64 - threads)}};
    warp.barrier = nowhere;
  }

  [[noreturn]] void fail(std::uint32_t pc, const std::string& cause) const {
    throw Fault(program_.where(program_.code[pc]) + ": " + cause);
  }

  bool open_barriers(std::int64_t live_warps) {
    bool opened = false;
    for (int b = 0; b < barriers; ++b) {
      const Barrier barrier = barriers_[b];
      if (barrier.arrived < (barrier.expected == 0 ? live_warps * lanes_ : barrier.expected)) continue;
      barriers_[b] = {};
      opened = true;
      for (Warp& warp : warps_) {
        if (warp.barrier != b) continue;
        warp.barrier = nowhere;
        warp.barrier_result = barrier.mode == Mode::popc     ? barrier.ayes
                              : barrier.mode == Mode::bit_or ? barrier.ayes > 0
                                                             : barrier.ayes == barrier.voters;
        warp.release(State::awaits_block);
      }
    }
    step_.phase += opened ? 1 : 0;
    return opened;
  }

  /// Counts the lanes of a group at its barrier, and returns which that is.
  int arrive(const Group& group, bool counts_warp) {
    const Instruction& instruction = program_.code[group.pc];
    gather_sources(instruction);
    const int first = std::countr_zero(group.mask);
    const int number = static_cast<int>(step_.sources[0][first] % barriers);
    Barrier& barrier = barriers_[number];
    barrier.arrived += counts_warp ? lanes_ : 0;
    barrier.expected = step_.sources[1][first];
    barrier.mode = instruction.mode;
    barrier.voters += std::popcount(group.mask);
    for_each_lane(group.mask, [&](int lane) { barrier.ayes += step_.sources[2][lane] & 1; });
    return number;
  }

  void take_turn(int number) {
    warp_ = &warps_[number];
    step_.warp = number;
    for (const std::int64_t end = executed + turn_instructions; executed < end;) {
      const Group group = warp_->take_next();
      if (group.mask == 0) {
        for (const Group& waiting : warp_->groups)
          warp_->barrier = arrive(waiting, warp_->barrier == nowhere);
        return;
      }
      if (executed > options_.most_instructions) {
        throw TooLong(program_.where(program_.code[group.pc]) + ": still running after " +
                      std::to_string(options_.most_instructions) +
                      " warp instructions; the loop here may be endless");
      }
      run_group(group);
    }
  }

  void weigh(const Group& group, int block) {
    int loop = flow_.blocks[block].loop;
    if (loop != nowhere && flow_.loops[loop].header == block && group.state == State::running) {
      skipped_trips |=
          skipper_.start_trip(loop, !group.repeats, group.mask, warp_->rows.data(), warp_->trips[loop]);
    }
    for (step_.weight = 1; loop != nowhere; loop = flow_.loops[loop].parent)
      step_.weight *= warp_->trips[loop].weight;
  }

  /// To the end of its basic block, or until it must wait.
  void run_group(Group group) {
    const int block = flow_.block_of[group.pc];
    if (options_.loops != Loops::whole) weigh(group, block);
    step_.active = group.mask;
    for (const std::uint32_t end = flow_.blocks[block].end; group.pc < end; ++group.pc) {
      const Instruction& instruction = program_.code[group.pc];
      step_.instruction = &instruction;
      step_.pc = group.pc;
      step_.mask = instruction.guard.is_register() ? guarded(instruction.guard, group.mask) : group.mask;
      gather_sources(instruction);
      if (instruction.op >= Op::shfl && group.state != State::released && step_.mask != 0) {
        if (const State state = wait_needed(group); state != State::running) {
          return warp_->add({group.pc, group.mask, std::int64_t{block} << rank_bits, false, state});
        }
      }
      group.state = State::running;
      execute(instruction);
      if (ends_block(instruction.op)) {
        branch(instruction, block);
        group.mask &= ~step_.mask;
      }
    }
    go_to(group.pc, group.mask, block);
  }

  State wait_needed(const Group& group) {
    const Instruction& instruction = *step_.instruction;
    if (instruction.op == Op::barrier) {
      if (instruction.mode != Mode::arrive) return State::awaits_block;
      arrive(group, true);
    } else if (is_collective(instruction.op) && !instruction.sources.empty()) {
      const Mask members = step_.sources[instruction.sources.size() - 1][std::countr_zero(step_.mask)];
      if ((members & warp_->waiting_lanes()) != 0) return State::awaits_lanes;
    }
    return State::running;
  }

  void branch(const Instruction& instruction, int block) {
    if (instruction.op != Op::bra) return;
    if (instruction.sources.empty()) return go_to(instruction.targets[0], step_.mask, block);
    for_each_lane(step_.mask, [&](int lane) {
      const std::uint64_t choice = step_.sources[0][lane];
      if (choice >= instruction.targets.size()) fail(step_.pc, "the branch's index is past its targets");
      go_to(instruction.targets[choice], Mask{1} << lane, block);
    });
  }

  void go_to(std::uint32_t pc, Mask mask, int from) {
    if (mask == 0) return;
    const int block = flow_.block_of[pc];
    const int loop = flow_.blocks[block].loop;
    if (block > from || loop == nowhere) return warp_->add({pc, mask, std::int64_t{block} << rank_bits});
    const Loop& repeated = flow_.loops[loop];
    warp_->add({pc, mask, (std::int64_t{repeated.last + 1} << rank_bits) - repeated.depth, true});
  }

  [[nodiscard]] Mask guarded(const Operand& guard, Mask mask) const {
    const std::uint64_t* row = &warp_->rows[guard.index * lanes_];
    Mask holds = 0;
    for (int lane = lanes_; lane-- > 0;) holds = 2 * holds + (row[lane] & 1);
    return mask & (guard.negated ? ~holds : holds);
  }

  void gather_sources(const Instruction& instruction) {
    step_.sources.fill(zeros_.data());
    for (std::size_t i = 0; const Operand& source : instruction.sources) {
      const std::uint64_t* row = source.is_register() ? &warp_->rows[source.index * lanes_]
                                 : source.kind == Operand::Kind::constant
                                     ? &constants_[source.index * lanes_]
                                     : special_row(*warp_, static_cast<Special>(source.index));
      if (source.negated) {
        for (int lane = 0; lane < lanes_; ++lane) negated_[i][lane] = row[lane] ^ 1;
        row = negated_[i].data();
      }
      step_.sources[i++] = row;
    }
  }

  void compute(const Instruction& instruction) {
    const Lanes lanes{instruction, lanes_, step_.mask, step_.sources, results_};
    const Op op = instruction.op;
    if (is_lanewise(op)) {
      const bool is_real = op > Op::selp && (is_float(instruction.source_type) ||
                                             (op == Op::cvt && is_float(instruction.type)));
      if (!(is_real ? compute_real(lanes) : compute_integer(lanes)))
        fail(step_.pc, "the instruction " + instruction.name + " is not supported");
    } else if (is_access(op)) {
      try {
        access(lanes, {memory_, shared_, warp_->local.data(), program_.local_bytes}, addresses_, step_);
      } catch (const BadAccess& bad) {
        fail(step_.pc, "thread " + text_of(position_in(launch.block, step_.warp * lanes_ + bad.lane)) +
                           " of block " + text_of(index_) + ' ' + bad.what);
      }
    } else if (is_collective(op)) {
      if (!compute_collective(lanes)) fail(step_.pc, instruction.name + " needs a warp of 32");
    } else if (op == Op::barrier) {
      results_[0].fill(warp_->barrier_result);
    } else if (op >= Op::trap && op != Op::nop && step_.mask != 0) {
      fail(step_.pc, op == Op::trap ? "the kernel traps, or an assertion fails"
                                    : instruction.name + " is not supported");
    }
  }

  void execute(const Instruction& instruction) {
    ++executed;
    step_.addresses = nullptr;
    compute(instruction);
    const int lanes = lanes_;
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      const Operand& result = instruction.results[i];
      const std::uint64_t width = result.is_register() ? mask_of(program_.registers[result.index]) : 0;
      for (int lane = 0; lane < lanes; ++lane) results_[i][lane] &= width;
      step_.results[i] = results_[i].data();
    }
    if (options_.observer != nullptr) options_.observer->observe(step_);
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      if (!instruction.results[i].is_register()) continue;
      std::uint64_t* row = &warp_->rows[instruction.results[i].index * lanes];
      if (step_.mask == ~Mask{0} >> (64 - lanes)) {
        std::copy_n(results_[i].data(), lanes, row);
      } else {
        for_each_lane(step_.mask, [&](int lane) { row[lane] = results_[i][lane]; });
      }
    }
  }

  const Program& program_;
  const Flow& flow_;
  GlobalMemory& memory_;
  RunOptions options_;
  int lanes_;
  Skipper skipper_;
  std::vector<std::uint64_t> constants_;  ///< A row for each.
  std::vector<std::byte> shared_;
  std::vector<Warp> warps_;
  std::array<Barrier, barriers> barriers_{};
  Dim3 index_{};
  Warp* warp_ = nullptr;
  Step step_;
  alignas(64) std::array<Row, most_results> results_{};
  std::array<Row, most_sources> negated_{};
  Row addresses_{};
  Row zeros_{};
};

Interpreter::Interpreter(const Program& program, const Flow& flow, const Launch& launch, GlobalMemory& memory,
                         const RunOptions& options)
    : machine_(std::make_unique<Machine>(program, flow, launch, memory, options)) {}

Interpreter::~Interpreter() = default;

void Interpreter::run_block(const Dim3& index) { machine_->run_block(index); }

void Interpreter::run_grid() {
  const Dim3& grid = machine_->launch.grid;
  for (std::int64_t block = 0; block < volume(grid); ++block) run_block(position_in(grid, block));
}

std::int64_t Interpreter::executed() const { return machine_->executed; }

bool Interpreter::skipped_trips() const { return machine_->skipped_trips; }

}  // namespace warpfit::ptx
