// The devices differ by orders of magnitude on either side of the line, so sizes alone tell enough.
#include "model/placement.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/element.hpp"
#include "core/gpu.hpp"
#include "core/started.hpp"
#include "model/interval.hpp"
#include "warpfit/apsp.hpp"
#include "warpfit/bfs.hpp"
#include "warpfit/iterate.hpp"
#include "warpfit/spmv.hpp"

namespace warpfit {
namespace {

constexpr double cuda_start_us = 350e3;         // With its end, when the process exits.
constexpr double quickest_answer_us = 20;       // A launch, a copy and a wait.
constexpr double gpu_planning_us = 1000;        // Of the smallest input.
constexpr double pageable_bytes_per_us = 10e3;  // Between the device and memory that is not pinned.

/// A matrix's rows and entries, or a graph's vertices and arcs.
struct Input {
  Input(std::int64_t row_count, std::size_t entry_count, std::initializer_list<Array> arrays)
      : rows(std::max<double>(1, row_count)), entries(static_cast<double>(entry_count)) {
    for (const Array& array : arrays) {
      bytes += static_cast<double>(array.size) * bytes_of(array.type);
      on_host &= array.memory == Memory::host;
    }
  }

  Input(const MatrixView& matrix)
      : Input(matrix.rows, matrix.values.size, {matrix.row_indices, matrix.column_indices, matrix.values}) {}

  Input(const GraphView& graph)
      : Input(graph.vertices,
              (graph.direction == Direction::undirected ? 2 : 1) * (graph.dense ? graph.weights
                                                                    : graph.format == Format::csc ? graph.from
                                                                                                  : graph.to)
                                                                       .size,
              {graph.from, graph.to, graph.weights}) {}

  /// The levels of a search. A graph with hardly more edges than a tree may be one long path.
  [[nodiscard]] double depth() const { return entries < 2.2 * rows ? rows / 4 : std::sqrt(rows); }

  double rows;
  double entries;
  double bytes = 0;
  bool on_host = true;
};

/// Of one run.
struct Job {
  double passes = 1;              ///< Over the whole input.
  double entry_instructions = 2;  ///< In each pass.
  double row_instructions = 12;
  double threads = HUGE_VAL;  ///< The most that it can use.
  double barriers = 0;        ///< On a GPU.
  double copied_bytes = 0;
};

double cpu_us(const Input& input, const Job& job) {
  const Profile cpu = cpu_profile();
  const Work work{.rounds = job.passes,
                  .blocks = std::clamp<double>(job.threads, 1, cpu.multiprocessors),
                  .bytes = input.bytes,
                  .gathers = input.entries / 2,
                  .gathered_bytes = 8 * input.rows,
                  .instructions = job.entry_instructions * input.entries + job.row_instructions * input.rows};
  return predict(cpu, work).middle_us();
}

/// Planning on the CPU is taken to cost what sending the input does.
bool repays_gpu(const Input& input, const Job& job, std::int64_t runs, double cpu_run_us) {
  const Profile gpu = known_gpu_profile();
  const double run_us = quickest_answer_us + job.barriers * gpu.grid_barrier_us +
                        job.copied_bytes / pageable_bytes_per_us +
                        std::min(job.passes * input.bytes / gpu.memory_bytes_per_us, cpu_run_us / 8);
  const auto count = static_cast<double>(runs);
  return gpu_could_win(count * cpu_run_us, gpu_planning_us + count * run_us);
}

/// A stream or a candidate is meant for the GPU, where there is one.
template <class Options>
bool is_open(const Input& input, const Options& options, std::int64_t runs) {
  return options.backend == Backend::automatic && runs > 0 && input.on_host && options.stream == nullptr &&
         options.candidate.empty();
}

template <class Options>
Backend place_job(const Input& input, const Options& options, std::int64_t runs, const Job& job) {
  const bool stays = is_open(input, options, runs) && !repays_gpu(input, job, runs, cpu_us(input, job));
  return stays ? Backend::cpu : resolve(options.backend);
}

Job iterations(const Input& input, double count) {
  return {.passes = count, .row_instructions = 30, .barriers = 2 * count, .copied_bytes = 16 * input.rows};
}

}  // namespace

bool gpu_could_win(double cpu_us, double gpu_us) {
  const double gain_us = cpu_us - gpu_us - quickest_answer_us;
  return gain_us > cuda_start_us || (gain_us > 0 && gpu::has_started());
}

Backend place(const MatrixView& matrix, const SpmvOptions& options) {
  const auto vectors = static_cast<double>(options.row_major_vectors);
  const double elements = static_cast<double>(matrix.rows) + static_cast<double>(matrix.columns);
  return place_job(matrix, options, options.products,
                   {.passes = vectors, .copied_bytes = 8 * vectors * elements});
}

// As many iterations as a mesh in the plane takes to carry a change across.
Backend place(const MatrixView& matrix, const CgOptions& options) {
  const Input input(matrix);
  return place_job(input, options, options.runs, iterations(input, std::sqrt(input.rows)));
}

Backend place(const GraphView& graph, const PageRankOptions& options) {
  constexpr double usual_iterations = 100;
  return place_job(graph, options, options.runs, iterations(graph, usual_iterations));
}

Backend place(const GraphView& graph, const BfsOptions& options) {
  const Input input(graph);
  return place_job(input, options, options.runs,
                   {.entry_instructions = 10,
                    .row_instructions = 60,
                    .barriers = input.depth(),
                    .copied_bytes = 8 * input.rows});
}

Backend place(const GraphView& graph, const ApspOptions& options,
              const std::function<double()>& plan_on_cpu) {
  const Input input(graph);
  const auto count = [&](const std::optional<Array>& chosen) {
    return chosen ? static_cast<double>(chosen->size) : input.rows;
  };
  const double searches = std::min(count(options.sources), count(options.targets));
  const Job job{searches, 16, 150, searches, 2 * input.depth()};
  const auto repays = [&](double cpu_run_us) { return repays_gpu(input, job, options.runs, cpu_run_us); };
  const bool stays = is_open(input, options, options.runs) &&
                     (!repays(cpu_us(input, job)) || (!gpu::has_started() && !repays(plan_on_cpu())));
  return stays ? Backend::cpu : resolve(options.backend);
}

}  // namespace warpfit
