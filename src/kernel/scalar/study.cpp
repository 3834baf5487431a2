#include "kernel/scalar/study.hpp"

#include <algorithm>
#include <map>

#include "kernel/scalar/advice.hpp"
#include "kernel/scalar/frames.hpp"
#include "kernel/scalar/hopper.hpp"

namespace warpfit {
namespace scalar {
namespace {

using kernel::Shape;

constexpr int usual_warp = 32;

/// The kernel with warps of one size.
class Run {
 public:
  Run(const kernel::Subject& subject, const Shape& shape, const Profile& card, const Code& code,
      int warp_size)
      : split(shape.program(), shape.variant->kernel.flow, shape.launch.block, warp_size),
        shape_(shape),
        card_(card),
        code_(code) {
    trace = record(shape.program(), shape.variant->kernel.flow, code, shape.launch,
                   subject.bind(shape.variant->kernel, subject.problem()).regions,
                   {warp_size, blocks_on_one(shape, card), resident_blocks(ScalarUnit::full)});
  }

  [[nodiscard]] Simulation simulate(const Architecture& architecture) const {
    return simulate_launch(shape_, card_, architecture, resident_blocks(architecture.unit), code_,
                           split.scalar_instructions(architecture.unit), trace);
  }

  Split split;
  Trace trace;

 private:
  [[nodiscard]] int resident_blocks(ScalarUnit unit) const {
    kernel::Variant variant = *shape_.variant;
    if (unit == ScalarUnit::full) variant.binary.registers -= split.freed_registers(variant.binary.registers);
    return kernel::resident_blocks({shape_.launch, std::make_shared<kernel::Variant>(std::move(variant))},
                                   card_);
  }

  const Shape& shape_;
  const Profile& card_;
  const Code& code_;
};

void add_shares(ScalarStudy& study, const ptx::Program& program, const Run& run) {
  const double scale = static_cast<double>(study.blocks) / static_cast<double>(study.sampled_blocks);
  std::map<std::pair<ptx::Place, int>, SourceLine> lines;
  for (std::size_t pc = 0; pc < program.code.size(); ++pc) {
    if (run.trace.executed[pc] == 0) continue;
    const ptx::Instruction& instruction = program.code[pc];
    SourceLine& line = lines[{instruction.place, instruction.place.line > 0 ? 0 : instruction.ptx_line}];
    if (line.place.empty()) line.place = program.where(instruction);
    const double executed = scale * static_cast<double>(run.trace.executed[pc]);
    const Mark mark = run.split.for_this_block().instructions[pc];
    for (UniformCounts* counts : std::array<UniformCounts*, 2>{&line, &study}) {
      counts->executed += executed;
      counts->proved += mark == Mark::uniform ? executed : 0;
      counts->affine += mark == Mark::affine ? executed : 0;
      counts->uniform += scale * static_cast<double>(run.trace.uniform[pc]);
    }
  }
  for (auto& [place, line] : lines) study.lines.push_back(std::move(line));
}

/// Whether it takes a warp's or a lane's number from the thread's, as if all warps had 32 lanes.
bool assumes_32(const ptx::Program& program, const ptx::Instruction& instruction,
                const std::vector<bool>& holds_thread) {
  const bool shifts = instruction.op == ptx::Op::shr;
  if (!shifts && instruction.op != ptx::Op::bit_and) return false;
  const ptx::Operand& value = instruction.sources[0];
  const ptx::Operand& by = instruction.sources[1];
  return value.is_register() && holds_thread[value.index] && by.kind == ptx::Operand::Kind::constant &&
         program.constants[by.index] == (shifts ? 5 : 31);
}

std::vector<std::string> notes_on_warp_size(const ptx::Program& program, bool asks_for_others) {
  const auto collective = std::ranges::find_if(program.code, ptx::is_collective, &ptx::Instruction::op);
  if (program.needs_warp_of_32()) {
    return {program.where(*collective) + ": " + collective->name + " depends on a warp of 32" +
            (asks_for_others ? ", so that size is simulated and no other" : "")};
  }
  std::vector<bool> holds_thread(program.registers.size());
  for (const ptx::Instruction& instruction : program.code) {
    if (assumes_32(program, instruction, holds_thread)) {
      return {program.where(instruction) +
              ": threadIdx.x is split into groups of 32, so the kernel may depend on a warp of 32"};
    }
    if (instruction.op == ptx::Op::mov && instruction.sources[0].kind == ptx::Operand::Kind::special &&
        static_cast<ptx::Special>(instruction.sources[0].index) == ptx::Special::tid_x) {
      for_each_written(instruction, [&](std::uint32_t r) { holds_thread[r] = true; });
    }
  }
  return {};
}

}  // namespace

ScalarStudy study(const kernel::Subject& subject, const Shape& compiled,
                  const std::vector<Architecture>& architectures, const Profile& card) {
  const auto variant = std::make_shared<kernel::Variant>(*compiled.variant);
  promote_frames(variant->kernel.program);
  const Shape shape{compiled.launch, variant};
  const ptx::Program& program = shape.program();
  const ptx::Flow& flow = shape.variant->kernel.flow;
  const Code code = lower(program, flow);
  std::map<int, Run> runs;
  const auto run_with = [&](int warp_size) -> const Run& {
    return runs.try_emplace(warp_size, subject, shape, card, code, warp_size).first->second;
  };
  const Run& usual = run_with(usual_warp);
  ScalarStudy study;
  study.kernel = shape.variant->kernel.name;
  study.blocks = shape.blocks();
  study.sampled_blocks = std::ssize(usual.trace.blocks);
  study.registers = shape.variant->binary.registers;
  study.freed_registers = usual.split.freed_registers(study.registers);
  add_shares(study, program, usual);
  study.advice = advise(program, flow, code, usual.split, usual.trace);
  study.notes =
      notes_on_warp_size(program, std::ranges::count(architectures, usual_warp, &Architecture::warp_size) <
                                      std::ssize(architectures));
  for (Architecture architecture : architectures) {
    if (program.needs_warp_of_32()) architecture.warp_size = usual_warp;
    study.simulations.push_back(run_with(architecture.warp_size).simulate(architecture));
  }
  return study;
}

}  // namespace scalar

double Simulation::total_energy_uj() const {
  double total = 0;
  for (const NamedFigure& part : energy_uj) total += part.value;
  return total;
}

ScalarStudy study_scalar(const KernelLaunch& launch, const std::vector<Architecture>& architectures) {
  for (const Architecture& architecture : architectures) {
    if (const int size = architecture.warp_size; size != 16 && size != 32 && size != 64)
      throw InputError("a warp has 16, 32 or 64 lanes, not " + std::to_string(size));
  }
  const Profile card = known_gpu_profile();
  const kernel::Subject subject(launch);
  try {
    return scalar::study(subject, kernel::current_shape(subject, card.shared_bytes_per_block), architectures,
                         card);
  } catch (const ptx::TooLong& error) {
    throw LimitError(std::string(error.what()) + "; if it is only long, give each thread less work");
  }
}

}  // namespace warpfit
