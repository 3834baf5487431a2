// Products, and the iterations that are built on them.
#include <complex>

#include "gpu/operands.hpp"
#include "model/survey.hpp"
#include "warpfit/iterate.hpp"
#include "warpfit/spmv.hpp"

namespace warpfit::bench {
namespace {

constexpr double patience_us = 20'000;

template <class T>
DeviceMemory random_vector(const Gpu& gpu, std::size_t size) {
  DeviceMemory memory = allocate(size * sizeof(T));
  gpu.fill(static_cast<T*>(memory.get()), size, [](std::size_t i) { return random_unit(i) - 0.5; });
  return memory;
}

template <class T>
Span<T> span_of(const DeviceMemory& memory, std::size_t size) {
  return on_device(static_cast<T*>(memory.get()), size);
}

/// Back to back, from a graph.
template <class T, class Real = T>
Measured products(const Survey& survey, const Sample& sample) {
  constexpr std::size_t parts = sizeof(T) == sizeof(Real) ? 1 : 2;
  const Gpu& gpu = survey.gpu;
  const Csr& host = *sample.matrix;
  const DeviceCsr matrix(gpu, host, element_type<Real>());
  const DeviceMemory x = random_vector<Real>(gpu, parts * host.columns), y = allocate(host.rows * sizeof(T));
  return try_all(sample.label, up_to(patience_us), [&](const std::string& candidate) -> Trial {
    const auto plan = std::make_shared<SpmvPlan<T>>(
        matrix.view(), SpmvOptions{.backend = Backend::cuda, .stream = gpu.stream(), .candidate = candidate});
    return {plan->explain(), [&, plan] {
              Workspace workspace = plan->make_workspace();
              const int repeats = static_cast<int>(
                  std::clamp(400 / plan->explain().chosen().prediction.middle_us(), 3.0, 100.0));
              const double us = replayed_us(gpu, [&] {
                for (int repeat = 0; repeat < repeats; ++repeat) {
                  plan->multiply(span_of<const T>(x, host.columns), span_of<T>(y, host.rows),
                                 {.stream = gpu.stream(), .workspace = &workspace});
                }
              });
              return Timed{us / repeats, survey.digest(static_cast<const Real*>(y.get()), host.rows)};
            }};
  });
}

/// The pattern's Laplacian, barely shifted, on which conjugate gradients take many steps.
Csr laplacian(const Csr& pattern, bool weighted) {
  const Csr mirror = transposed(pattern);
  const auto list = [&](std::int32_t row, auto emit) {
    double sum = 0;
    for (const Csr* half : {&pattern, &mirror}) {
      for (std::int32_t at = half->offsets[row]; at < half->offsets[row + 1]; ++at) {
        const std::int32_t column = half->indices[at];
        const double weight = weighted ? 0.1 + random_unit(random_bits(row) + random_bits(column)) : 1;
        if (column != row) emit(column, -weight), sum += weight;
      }
    }
    emit(row, sum + 0x1p-7);
  };
  return with_sorted_rows(from_rows(pattern.rows, pattern.rows, list), Duplicates::add);
}

/// The difference between a longer run and a shorter one, which share all that is not an iteration.
Timed iteration(const Survey& survey, const Explanation& explanation,
                const std::function<void(const Stopping&)>& solve) {
  const auto run = [&](std::int64_t most) {
    std::int64_t done = 0;  // Stays 0 if it converges first.
    const double us = survey.us_of([&] {
      try {
        solve({.tolerance = 0, .most_iterations = most});
      } catch (const ConvergenceError& stopped) {
        done = stopped.convergence.iterations;
      }
    });
    return done == most ? us : 0;
  };
  const std::int64_t few = explanation.chosen().prediction.middle_us() > 150 ? 4 : 8;
  const std::int64_t many = few + (few == 4 ? 16 : 64);
  const double many_us = run(many);
  return {many_us > 0 ? std::max(0.0, many_us - run(few)) / static_cast<double>(many - few) : 0};
}

template <class T>
Measured solutions(Survey& survey, const Sample& sample) {
  const Gpu& gpu = survey.gpu;
  const Csr host = laplacian(*sample.matrix, survey.draws.chance(0.7));
  const DeviceCsr matrix(gpu, host, element_type<T>());
  const DeviceMemory b = random_vector<T>(gpu, host.rows), x = allocate(host.rows * sizeof(T));
  const bool jacobi = survey.draws.chance(0.4);
  return try_all(sample.label, up_to(patience_us), [&](const std::string& candidate) -> Trial {
    const auto plan =
        std::make_shared<CgPlan<T>>(matrix.view(), CgOptions{Backend::cuda, gpu.stream(), jacobi, candidate});
    return {plan->explain(), [&, plan] {
              return iteration(survey, plan->explain(), [&](const Stopping& stopping) {
                plan->solve(span_of<const T>(b, host.rows), span_of<T>(x, host.rows),
                            {.stopping = stopping, .stream = gpu.stream()});
              });
            }};
  });
}

template <class T>
Measured rankings(const Survey& survey, const Sample& sample) {
  const Gpu& gpu = survey.gpu;
  const std::int32_t vertices = sample.matrix->rows;
  const DeviceCsr matrix(gpu, *sample.matrix, ElementType::f32);
  const GraphView graph = adjacency(vertices, matrix.view().row_indices, matrix.view().column_indices);
  const DeviceMemory ranks = allocate(vertices * sizeof(T));
  return try_all(sample.label, up_to(patience_us), [&](const std::string& candidate) -> Trial {
    const auto plan =
        std::make_shared<PageRankPlan<T>>(graph, PageRankOptions{Backend::cuda, gpu.stream(), candidate});
    return {plan->explain(), [&, plan] {
              return iteration(survey, plan->explain(), [&](const Stopping& stopping) {
                plan->rank(span_of<T>(ranks, vertices),
                           {.damping = 0.99, .stopping = stopping, .stream = gpu.stream()});
              });
            }};
  });
}

}  // namespace

Measured survey_spmv(Survey& survey) {
  const Sample sample = survey.families.matrix(survey.draws, survey.draws.between(1e4, 6e7));
  const double type = survey.draws.unit();
  if (type < 0.62) return products<double>(survey, sample);
  if (type < 0.9) return products<float>(survey, sample);
  return type < 0.96 ? products<std::complex<double>, double>(survey, sample)
                     : products<std::complex<float>, float>(survey, sample);
}

Measured survey_cg(Survey& survey) {
  const Sample sample = survey.families.graph(survey.draws, survey.draws.between(2e3, 2e7));
  return survey.draws.chance(0.75) ? solutions<double>(survey, sample) : solutions<float>(survey, sample);
}

Measured survey_pagerank(Survey& survey) {
  const Sample sample = survey.families.graph(survey.draws, survey.draws.between(2e3, 3e7));
  return survey.draws.chance(0.75) ? rankings<double>(survey, sample) : rankings<float>(survey, sample);
}

}  // namespace warpfit::bench
