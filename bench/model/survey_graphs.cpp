// Searches and shortest paths.
#include "apsp/method.hpp"
#include "core/element.hpp"
#include "gpu/operands.hpp"
#include "model/survey.hpp"
#include "warpfit/apsp.hpp"
#include "warpfit/bfs.hpp"

namespace warpfit::bench {
namespace {

/// The end of a random edge.
std::uint32_t draw_source(Survey& survey, const Csr& graph) {
  return graph.indices[survey.draws.bits() % graph.entries()];
}

/// The answer stays in device memory.
Measured paths(const Survey& survey, const Label& label, const GraphView& graph, ApspOptions options,
               const Patience& patience) {
  options.backend = Backend::cuda;
  options.stream = survey.gpu.stream();
  const std::size_t size = (options.sources ? options.sources->size : graph.vertices) * graph.vertices;
  const DeviceMemory memory = allocate(size * bytes_of(options.type));
  Distances answer;
  answer.data = memory.get(), answer.size = size, answer.memory = Memory::device, answer.type = options.type;
  return try_all(label, patience, [&](const std::string& candidate) -> Trial {
    options.candidate = candidate;
    const auto plan = std::make_shared<ApspPlan>(graph, options);
    return {plan->explain(), [&, plan] {
              const double us = survey.us_of([&] { plan->distances(answer); });
              return Timed{us, apsp::with_distance_type(options.type, [&]<class T>(T) {
                             return survey.digest(static_cast<T*>(answer.data), size);
                           })};
            }};
  });
}

/// No weight is more than three others, so squaring ends with its second pass. Lanes of 16 bits hold
/// either every distance, which the planner can prove, or none.
struct Complete {
  const char* family;
  ElementType type;
  double least;
};

constexpr auto completes = std::to_array<Complete>({{"small integers", ElementType::i32, 1000},
                                                    {"integers", ElementType::i32, 1 << 20},
                                                    {"floats", ElementType::f32, 1.5},
                                                    {"doubles", ElementType::f64, 1.5}});

template <class T>
Measured closures(Survey& survey, const Complete& kind, std::int64_t n, const Label& label,
                  bool plain = false) {
  const DeviceMemory weights = allocate(n * n * sizeof(T));
  survey.gpu.fill(static_cast<T*>(weights.get()), n * n,
                  [&](std::size_t i) { return kind.least * (1 + 1.9 * random_unit(i)); });
  const Direction direction = plain || survey.draws.chance(0.5) ? Direction::directed : Direction::undirected;
  const GraphView graph = weight_matrix(n, on_device(static_cast<T*>(weights.get()), n * n), direction);
  const auto is_cubic = [](const PricedCandidate& each, double = 0) {
    return each.name.starts_with("floyd-warshall") || each.name.starts_with("squaring");
  };
  Measured measured =
      paths(survey, label, graph, {.type = !plain && survey.draws.chance(0.3) ? ElementType::f64 : kind.type},
            is_cubic);
  std::erase_if(measured.candidates, std::not_fn(is_cubic));
  for (PricedCandidate& candidate : measured.candidates) {
    candidate.work.rounds *= candidate.name.starts_with("squaring") ? 2 : 1;
    candidate.work.fewest_rounds = candidate.work.most_rounds = 0;
  }
  return measured;
}

}  // namespace

Measured survey_bfs(Survey& survey) {
  const Sample sample = survey.families.graph(survey.draws, survey.draws.between(5e3, 4e7));
  const Gpu& gpu = survey.gpu;
  const std::int32_t vertices = sample.matrix->rows;
  const DeviceCsr matrix(gpu, *sample.matrix, ElementType::f32);
  const GraphView graph =
      adjacency(vertices, matrix.view().row_indices, matrix.view().column_indices, Direction::undirected);
  const DeviceMemory memory = allocate(vertices * sizeof(std::uint32_t));
  const auto levels = on_device(static_cast<std::uint32_t*>(memory.get()), vertices);
  const std::array source{draw_source(survey, *sample.matrix)};
  return try_all(sample.label, up_to(6000), [&](const std::string& candidate) -> Trial {
    const auto plan = std::make_shared<BfsPlan>(graph, BfsOptions{Backend::cuda, gpu.stream(), candidate});
    return {plan->explain(), [&, plan] {
              const int repeats = static_cast<int>(
                  std::clamp(300 / plan->explain().chosen().prediction.middle_us(), 1.0, 10.0));
              const double us = survey.us_of([&] {
                for (int repeat = 0; repeat < repeats; ++repeat)
                  plan->search(source, levels, {.stream = gpu.stream()});
              });
              return Timed{us / repeats, survey.digest(levels.data, vertices)};
            }};
  });
}

Measured survey_apsp(Survey& survey) {
  Draws& draws = survey.draws;
  const Sample sample = survey.families.graph(draws, draws.between(3e3, 6e5));
  const Csr& host = *sample.matrix;
  if (host.entries() > 1'100'000) return {};
  const Direction direction = draws.chance(0.75) ? Direction::undirected : Direction::directed;
  GraphView graph = adjacency(host.rows, Span<const std::int32_t>(host.offsets.begin(), host.offsets.size()),
                              Span<const std::int32_t>(host.indices.begin(), host.indices.size()), direction);
  const int kind = draws.among({0, 1, 1, 2});  // Hops, whole weights, or any.
  const HostArray<double> weights(host.entries(), [&](std::size_t i) {
    const double weight = 1 + 100 * random_unit(i);
    return kind == 1 ? std::floor(weight) : weight;
  });
  if (kind > 0) graph.weights = Span<const double>(weights.begin(), weights.size());
  ApspOptions options{.type = draws.chance(0.7) ? ElementType::f64 : ElementType::f32};
  std::vector<std::uint32_t> sources;
  if (host.rows > 30'000 || draws.chance(0.45)) {
    sources.resize(draws.between(1, std::min(host.rows, 600'000'000 / host.rows)));
    for (std::uint32_t& source : sources) source = draw_source(survey, host);
    options.sources = sources;
  }
  return paths(survey, sample.label, graph, options, up_to(25'000));
}

// The time depends on the size alone, so a family is a stretch of sizes, and every third is held out.
Measured survey_dense(Survey& survey) {
  const Complete& kind = completes[survey.draws.among({0, 0, 1, 1, 2, 2, 3})];
  const int most =
      kind.type == ElementType::f64 ? 8'800 : survey.draws.among({10'000, 10'000, 10'000, 16'384});
  const std::int64_t n =
      survey.draws.chance(0.2) ? survey.draws.between(8192, most) : survey.draws.between(60, 8192);
  const std::int64_t stretch = n / (n < 2048 ? 128 : 512);
  const Label label{"sizes " + std::to_string(stretch), stretch % 3 == 1,
                    kind.family + (" n=" + std::to_string(n))};
  if (kind.type == ElementType::i32) return closures<std::int32_t>(survey, kind, n, label);
  return kind.type == ElementType::f32 ? closures<float>(survey, kind, n, label)
                                       : closures<double>(survey, kind, n, label);
}

// Small matrices of one kind, to show the steps in their time. Nothing is trained on them.
Measured survey_steps(Survey& survey) {
  const auto n = static_cast<std::int64_t>(32 + survey.draws.bits() % 1000);
  return closures<float>(survey, completes[2], n, {"steps", true, "n=" + std::to_string(n)}, true);
}

}  // namespace warpfit::bench
