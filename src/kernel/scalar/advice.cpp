// bench/scalar/advice.cu has each kind of advice before and after. The thresholds keep to where it paid.
#include "kernel/scalar/advice.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace warpfit::scalar {
namespace {

using ptx::Instruction;
using ptx::Op;

constexpr double least_share = 0.25;      // Of what a warp issues.
constexpr double least_operations = 100;  // For each warp.
constexpr double least_table_loads = 16;  // For each warp.
constexpr std::size_t most_table_sectors = 2;

bool reads_position(const Instruction& instruction) {
  return std::ranges::any_of(instruction.sources, [](const ptx::Operand& source) {
    const auto special = static_cast<ptx::Special>(source.index);
    return source.kind == ptx::Operand::Kind::special &&
           (special == ptx::Special::warpid ||
            (special >= ptx::Special::ctaid_x && special <= ptx::Special::ctaid_z));
  });
}

std::string rounded(double count) { return std::to_string(std::llround(count)); }

class Advisor {
 public:
  Advisor(const ptx::Program& program, const ptx::Flow& flow, const Code& code, const Split& split,
          const Trace& trace)
      : program_(program),
        flow_(flow),
        code_(code),
        split_(split),
        trace_(trace),
        issued_(program.code.size()) {
    const auto warps = static_cast<double>(trace.blocks.size() * trace.blocks[0].size());
    for (const Schedule& block : code.blocks) {
      for (std::uint32_t at = block.begin; at < block.end; ++at) {
        const Operation& operation = code.operations[at];
        if (operation.pipe == Pipe::none) continue;
        issued_[operation.pc] += static_cast<double>(trace.executed[operation.pc]) / warps;
        all_ += static_cast<double>(trace.executed[operation.pc]) / warps;
      }
    }
  }

  std::vector<ScalarAdvice> run() && {
    advise_host();
    advise_constant();
    return std::move(advice_);
  }

 private:
  /// Operations of a mean warp, and the line that has most of them.
  struct Stake {
    double operations = 0;
    std::string place;
  };

  /// What is uniform whatever the block, and follows only from instructions that pass the test.
  [[nodiscard]] std::vector<bool> uniform_from(const auto& test) const {
    std::vector<bool> chosen(program_.code.size());
    for (std::size_t pc = 0; pc < chosen.size(); ++pc)
      chosen[pc] = split_.for_any_block().instructions[pc] == Mark::uniform && test(program_.code[pc]);
    return self_contained(program_, std::move(chosen));
  }

  [[nodiscard]] Stake stake_of(const auto& counts) const {
    Stake stake;
    std::map<std::string, double> lines;
    for (std::uint32_t pc = 0; pc < issued_.size(); ++pc) {
      if (issued_[pc] == 0 || !counts(pc)) continue;
      stake.operations += issued_[pc];
      lines[program_.where(program_.code[pc])] += issued_[pc];
    }
    const auto most = std::ranges::max_element(lines, {}, [](const auto& line) { return line.second; });
    if (most != lines.end()) stake.place = most->first;
    return stake;
  }

  /// A loop's uniform work mostly feeds the other work of each trip, and cannot leave it.
  [[nodiscard]] Stake movable(const std::vector<bool>& chosen) const {
    return stake_of([&](std::uint32_t pc) {
      return chosen[pc] && ptx::is_lanewise(program_.code[pc].op) &&
             flow_.blocks[flow_.block_of[pc]].loop == ptx::nowhere;
    });
  }

  [[nodiscard]] bool is_worth_moving(const Stake& stake) const {
    return stake.operations >= std::max(least_operations, least_share * all_);
  }

  [[nodiscard]] std::string among_all(const Stake& stake) const {
    return rounded(stake.operations) + " of a warp's " + rounded(all_) + " instructions";
  }

  void advise_host() {
    const Stake stake = movable(uniform_from([](const Instruction& instruction) {
      return (ptx::is_lanewise(instruction.op) || is_operand(instruction)) && !reads_position(instruction);
    }));
    if (!is_worth_moving(stake)) return;
    advice_.push_back(
        {"host", stake.place,
         among_all(stake) + " follow from the arguments alone: compute that on the host, and pass it"});
  }

  /// The sectors that these loads read in one block, or none if the block writes to a buffer that has any.
  [[nodiscard]] std::set<std::uint64_t> read_only_sectors(const auto& is_chosen) const {
    std::set<std::uint64_t> sectors;
    std::set<std::uint64_t> written;
    const auto region = [](std::uint64_t sector) { return ptx::GlobalMemory::region_of(32 * sector); };
    for (const WarpTrace& warp : trace_.blocks[0]) {
      for (const Event& event : warp) {
        if (event.lines == 0) continue;
        const Line line = trace_.lines[event.first_line];
        const std::uint64_t sector = 4 * number_of(line) + std::countr_zero(sectors_of(line));
        if (event.access != Op::ld) written.insert(region(sector));
        if (is_chosen(code_.operations[event.operation].pc)) sectors.insert(sector);
      }
    }
    if (std::ranges::any_of(sectors, [&](std::uint64_t sector) { return written.contains(region(sector)); }))
      return {};
    return sectors;
  }

  void advise_constant() {
    const std::vector<bool> chosen =
        uniform_from([](const Instruction& each) { return !reads_position(each); });
    const auto is_chosen = [&](std::uint32_t pc) {
      return chosen[pc] && program_.code[pc].op == Op::ld && program_.code[pc].space == ptx::Space::global;
    };
    const Stake stake = stake_of(is_chosen);
    const Stake accesses = stake_of([&](std::uint32_t pc) { return ptx::is_access(program_.code[pc].op); });
    if (stake.operations < std::max(least_table_loads, least_share * accesses.operations)) return;
    const std::size_t sectors = read_only_sectors(is_chosen).size();
    if (sectors == 0 || sectors > most_table_sectors) return;
    advice_.push_back({"constant", stake.place,
                       rounded(stake.operations) + " of a warp's " + rounded(accesses.operations) +
                           " accesses read the same " + std::to_string(32 * sectors) +
                           " bytes in every thread: keep those in __constant__ memory"});
  }

  const ptx::Program& program_;
  const ptx::Flow& flow_;
  const Code& code_;
  const Split& split_;
  const Trace& trace_;
  std::vector<double> issued_;  ///< By a mean warp, for each PTX instruction.
  double all_ = 0;
  std::vector<ScalarAdvice> advice_;
};

}  // namespace

std::vector<ScalarAdvice> advise(const ptx::Program& program, const ptx::Flow& flow, const Code& code,
                                 const Split& split, const Trace& trace) {
  return Advisor(program, flow, code, split, trace).run();
}

}  // namespace warpfit::scalar
