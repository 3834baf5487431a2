// Compares the simulator with a GPU, and the scalar designs with each other. See docs/scalar.md.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <sstream>

#include "advise/tasks.hpp"
#include "common/timing.hpp"
#include "core/gpu.hpp"
#include "kernel/advise/gpu_run.hpp"
#include "kernel/scalar/study.hpp"

namespace warpfit::bench {
namespace {

constexpr const char* usage =
    R"(usage: bench_scalar measure  SUITE CACHE        time each kernel on the GPU, with its own block
       bench_scalar validate SUITE CACHE TIMES  compare the Hopper-like simulation with what measure printed
       bench_scalar compare  SUITE CACHE        simulate the designs, and compare each with no scalar unit
CACHE is a folder for compiled kernels. Tables go to standard output, and summaries to standard error.
)";

template <class Visit>
void for_each_case(const Suite& suite, const Visit& visit) {
  const int shared_bytes = known_gpu_profile().shared_bytes_per_block;
  for (const KernelCase& each : suite.cases) {
    attempt(each, [&] {
      const kernel::Subject subject(each.launch, suite.toolchain);
      visit(each.name, subject, kernel::current_shape(subject, shared_bytes));
      std::cout.flush();
    });
  }
}

void time_on_gpu(const Suite& suite) {
  resolve(Backend::cuda);
  std::cout << "case,card,time_us\n";
  for_each_case(suite,
                [](const std::string& name, const kernel::Subject& subject, const kernel::Shape& shape) {
                  const double us = kernel::GpuRun(subject, shape).time_us({&shape, 1})[0];
                  std::cout << name << ',' << gpu_profile().device << ',' << us << '\n';
                });
}

void validate(const Suite& suite, const std::filesystem::path& times) {
  std::map<std::string, std::pair<std::string, std::string>> measured;
  std::istringstream lines(kernel::read_text_file(times));
  for (std::string line; std::getline(lines, line);) {
    if (const auto cells = kernel::split_list(line); cells.size() == 3)
      measured[std::string(cells[0])] = {std::string(cells[1]), std::string(cells[2])};
  }
  std::vector<double> errors;
  std::vector<double> rates;
  std::cout << "case,measured_us,simulated_us,error,instructions_per_s\n";
  for_each_case(
      suite, [&](const std::string& name, const kernel::Subject& subject, const kernel::Shape& shape) {
        if (!measured.contains(name)) throw InputError("it was not measured");
        const auto& [card, us] = measured[name];
        const std::clock_t start = std::clock();
        const ScalarStudy study = scalar::study(subject, shape, {Architecture()}, known_gpu_profile(card));
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        const double error = study.simulations[0].time_us / std::stod(us) - 1;
        errors.push_back(std::abs(error));
        rates.push_back(study.executed * static_cast<double>(study.sampled_blocks) /
                        static_cast<double>(study.blocks) / seconds);
        std::cout << name << ',' << us << ',' << study.simulations[0].time_us << ',' << error << ','
                  << rates.back() << '\n';
      });
  if (errors.empty()) throw InputError("no case could be compared");
  std::cerr << errors.size() << " cases: median error " << median(errors) << ", worst "
            << std::ranges::max(errors) << "; median " << median(rates) << " warp instructions a second\n";
}

void compare(const Suite& suite) {
  using enum ScalarUnit;
  using enum WarpScheduler;
  const std::vector<std::pair<std::string, Architecture>> designs{
      {"none", {none}},
      {"integer", {integer}},
      {"full", {full}},
      {"full dual round-robin", {full, round_robin, true}},
      {"full dual greedy", {full, greedy_then_oldest, true}},
      {"full dual scalar-aware", scalar_vector_design},
      {"the same with sub-warps", {full, scalar_aware, true, 32, true}},
      {"the same with warps of 16", {full, scalar_aware, true, 16, true}},
      {"the same with warps of 64", {full, scalar_aware, true, 64, true}}};
  std::vector<Architecture> architectures(designs.size());
  std::ranges::transform(designs, architectures.begin(), [](const auto& design) { return design.second; });
  std::vector<std::array<double, 2>> logs(designs.size());
  int cases = 0;
  std::cout << "case,design,scalar_share,issue_use,speedup,energy,power\n";
  for_each_case(suite,
                [&](const std::string& name, const kernel::Subject& subject, const kernel::Shape& shape) {
                  const std::vector<Simulation> runs =
                      scalar::study(subject, shape, architectures, known_gpu_profile()).simulations;
                  ++cases;
                  for (std::size_t d = 0; const Simulation& run : runs) {
                    const double speedup = runs[0].cycles / run.cycles;
                    const double energy = run.total_energy_uj() / runs[0].total_energy_uj();
                    std::cout << name << ',' << designs[d].first << ','
                              << run.scalar_instructions / (run.scalar_instructions + run.vector_instructions)
                              << ',' << run.pipelines[0].value << ',' << speedup << ',' << energy << ','
                              << energy * speedup << '\n';
                    logs[d][0] += std::log(speedup);
                    logs[d++][1] += std::log(energy);
                  }
                });
  for (std::size_t d = 0; const auto& [speedup, energy] : logs) {
    std::cerr << designs[d++].first << ", geometric means of " << cases << ": speed-up "
              << std::exp(speedup / cases) << ", energy " << std::exp(energy / cases) << ", power "
              << std::exp((speedup + energy) / cases) << '\n';
  }
}

}  // namespace
}  // namespace warpfit::bench

int main(int argc, char** argv) {
  using namespace warpfit::bench;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool validates = words.size() == 4 && words[0] == "validate";
  if (!validates && (words.size() != 3 || (words[0] != "measure" && words[0] != "compare"))) {
    std::cerr << usage;
    return 2;
  }
  try {
    const Suite suite{read_suite(words[1]), {.cache = words[2]}};
    std::cout.precision(4);
    std::cerr.precision(4);
    if (words[0] == "measure") time_on_gpu(suite);
    if (words[0] == "compare") compare(suite);
    if (validates) validate(suite, words[3]);
  } catch (const std::exception& error) {
    std::cerr << "bench_scalar: " << error.what() << '\n';
    return 1;
  }
}
