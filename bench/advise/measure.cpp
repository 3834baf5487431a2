#include <algorithm>
#include <cmath>
#include <ctime>
#include <optional>

#include "advise/tasks.hpp"
#include "core/gpu.hpp"
#include "io/text.hpp"
#include "kernel/advise/gpu_run.hpp"
#include "kernel/ptx/reals.hpp"

namespace warpfit::bench {
namespace {

constexpr int shared_bytes_per_block = 227 << 10;

struct Prepared {
  std::unique_ptr<kernel::Subject> subject;
  std::vector<kernel::Shape> shapes;
  std::optional<ptx::GlobalMemory> interpreted;
  kernel::Shape unfused;  ///< The shape in use, with code that rounds as its PTX says.
};

/// Two blocks say nothing of a sum that all blocks add to.
bool adds_across_blocks(const ptx::Program& program) {
  return std::ranges::any_of(program.code, [](const ptx::Instruction& instruction) {
    return instruction.op == ptx::Op::atom && instruction.space != ptx::Space::shared;
  });
}

kernel::Shape unfused(const kernel::Shape& shape, kernel::Toolchain toolchain) {
  kernel::Variant variant = *shape.variant;
  toolchain.fuses = false;
  variant.binary = toolchain.assemble(variant.kernel.ptx, variant.kernel.program.name);
  return {shape.launch, std::make_shared<const kernel::Variant>(std::move(variant))};
}

ptx::GlobalMemory interpret_two_blocks(const kernel::Subject& subject, const kernel::Shape& shape) {
  ptx::GlobalMemory memory(subject.bind(shape.variant->kernel, subject.problem()).regions);
  ptx::Interpreter interpreter(shape.program(), shape.variant->kernel.flow, shape.launch, memory,
                               {.most_instructions = 8'000'000});
  interpreter.run_block({});
  if (shape.blocks() > 1) interpreter.run_block(ptx::position_in(shape.launch.grid, shape.blocks() - 1));
  return memory;
}

/// "elements that the interpreter changed,those equal on the GPU,the worst relative difference".
std::string compare(const ptx::GlobalMemory& memory, const kernel::GpuRun& gpu) {
  std::int64_t changed = 0;
  std::int64_t equal = 0;
  double worst = 0;
  for (std::size_t r = 0; r < memory.regions().size(); ++r) {
    const ptx::Contents& contents = memory.regions()[r].contents();
    const ptx::Type type = contents.pattern.type;
    const std::size_t each = ptx::bytes_of(type);
    for (int pages = 0; const auto& [number, page] : memory.regions()[r].written_pages()) {
      if (++pages > 64) break;
      const std::uint64_t start = number * page.size();
      const std::size_t bytes = std::min(page.size(), contents.bytes - start);
      ptx::Region::Page before;
      ptx::Region::Page device;
      contents.read(start, bytes, before.data());
      gpu.read(r, start, bytes, device.data());
      for (std::size_t at = 0; at < bytes; at += each) {
        const auto element = [&](const ptx::Region::Page& of) {
          std::uint64_t bits = 0;
          std::copy_n(&of[at], each, reinterpret_cast<std::byte*>(&bits));
          return ptx::is_float(type) ? ptx::to_real(bits, type) : static_cast<double>(bits);
        };
        if (element(page) == element(before)) continue;
        const bool same =
            element(page) == element(device) || (std::isnan(element(page)) && std::isnan(element(device)));
        const double difference = std::abs(element(page) / element(device) - 1);
        ++changed;
        equal += same ? 1 : 0;
        if (!same && !(difference <= worst)) worst = difference;
      }
    }
  }
  return io::join(changed, ',', equal, ',', worst);
}

void measure_case(const KernelCase& each, const Prepared& prepared, bool verifies) {
  kernel::GpuRun gpu(*prepared.subject, prepared.shapes[0]);
  const std::vector<double> times_us = gpu.time_us(prepared.shapes);
  const std::vector<bool> agrees = verifies ? gpu.agree(prepared.shapes) : std::vector(times_us.size(), true);
  std::string check = ",,";
  if (prepared.interpreted) {
    gpu.run(prepared.unfused);
    check = compare(*prepared.interpreted, gpu);
  }
  std::cout << each.name << ',' << gpu::attributes().name << ',' << check << ',';
  for (std::size_t s = 0; s < times_us.size(); ++s) {
    std::cout << (s > 0 ? " " : "") << kernel::to_text(prepared.shapes[s].launch.block, "x")
              << (agrees[s] ? ':' : '!') << times_us[s];
  }
  std::cout << '\n' << std::flush;
}

}  // namespace

void time_interpreter(const Suite& suite) {
  std::vector<double> rates;
  std::cout << "case,million_warp_instructions_per_cpu_second\n";
  for (const KernelCase& each : suite.cases) {
    attempt(each, [&] {
      const kernel::Subject subject(each.launch, suite.toolchain);
      const kernel::Shape shape = kernel::current_shape(subject, shared_bytes_per_block);
      ptx::GlobalMemory memory(subject.bind(shape.variant->kernel, subject.problem()).regions);
      const std::clock_t start = std::clock();
      ptx::Interpreter interpreter(shape.program(), shape.variant->kernel.flow, shape.launch, memory);
      for (std::int64_t block = 0; block < shape.blocks() && interpreter.executed() < 200'000; ++block) {
        interpreter.run_block(ptx::position_in(shape.launch.grid, block));
      }
      rates.push_back(1e-6 * CLOCKS_PER_SEC * static_cast<double>(interpreter.executed()) /
                      static_cast<double>(std::clock() - start));
      std::cout << each.name << ',' << rates.back() << '\n';
    });
  }
  std::ranges::sort(rates);
  if (!rates.empty()) std::cerr << "Median " << rates[rates.size() / 2] << ", least " << rates[0] << '\n';
}

void measure(const Suite& suite, bool verifies) {
  std::vector<Prepared> all(suite.cases.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < all.size(); ++i) {
    attempt(suite.cases[i], [&, &prepared = all[i]] {
      prepared.subject = std::make_unique<kernel::Subject>(suite.cases[i].launch, suite.toolchain);
      prepared.shapes = kernel::candidate_shapes(*prepared.subject, shared_bytes_per_block).all;
      if (verifies && suite.cases[i].setting == 0 && !adds_across_blocks(prepared.shapes[0].program())) {
        prepared.unfused = unfused(prepared.shapes[0], suite.toolchain);
        prepared.interpreted = interpret_two_blocks(*prepared.subject, prepared.shapes[0]);
      }
    });
  }
  resolve(Backend::cuda);
  std::cout.precision(4);
  std::cout << "case,card,interpreted,equal,worst_difference,times_us\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].shapes.empty())
      attempt(suite.cases[i], [&] { measure_case(suite.cases[i], all[i], verifies); });
  }
}

}  // namespace warpfit::bench
