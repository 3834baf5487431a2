#include "apsp/reduce.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <utility>

#include "apsp/sides.hpp"
#include "core/element.hpp"
#include "core/graph.hpp"

namespace warpfit::apsp {
namespace {

using Vertices = std::vector<std::uint32_t>;

Vertices vertices_of(Array array, const GraphView& view, const std::string& what, Stream stream) {
  on_cpu::Converter converter{stream, {}};
  const std::uint32_t* first = on_cpu::validated_vertices(converter, array, view.vertices, what);
  return {first, first + array.size};
}

void check_options(const GraphView& view, const ApspOptions& options) {
  using enum ElementType;
  if (options.type != f64 && options.type != f32 && options.type != i64 && options.type != i32) {
    throw InputError("distances are f64, f32, i64 or i32");
  }
  if (std::isnan(options.limit)) throw InputError("the limit is not a number");
  if (is_complex(view.weights.type)) throw InputError("the weights are complex");
  if (view.vertices < 0) throw InputError("the graph has " + std::to_string(view.vertices) + " vertices");
}

/// Takes the arcs out of the terminals. Those that are sources start from copies instead, which it returns.
Vertices split_terminals(Loaded& loaded, const Vertices& terminals, Vertices& sources) {
  Lists& lists = loaded.lists;
  const std::int64_t vertices = lists.vertices();
  std::vector<bool> is_terminal(vertices);
  for (const std::uint32_t terminal : terminals) is_terminal[terminal] = true;
  Vertices copied;
  std::ranges::copy_if(sources, std::back_inserter(copied),
                       [&](std::uint32_t source) { return is_terminal[source]; });
  std::ranges::sort(copied);
  copied.erase(std::ranges::unique(copied).begin(), copied.end());
  if (vertices + std::ssize(copied) > max_dimension) {
    throw LimitError("the vertices and the terminals number more than " + std::to_string(max_dimension));
  }
  for (const std::uint32_t terminal : copied) {
    lists.for_each_arc(terminal, [&](std::uint32_t neighbour, double weight) {
      lists.neighbours.push_back(neighbour);
      lists.weights.push_back(weight);
    });
    lists.offsets.push_back(std::ssize(lists.weights));
  }
  lists.keep_arcs([&](std::int64_t from, double) { return from >= vertices || !is_terminal[from]; });
  std::erase_if(loaded.negative_loops, [&](std::uint32_t vertex) { return is_terminal[vertex]; });
  for (std::uint32_t& source : sources) {
    if (is_terminal[source]) source = vertices + (std::ranges::lower_bound(copied, source) - copied.begin());
  }
  return copied;
}

/// To measure a graph costs several searches, and a few searches on the CPU run the same way whatever it
/// shows.
bool is_few_searches(const ApspOptions& options, Home home, std::size_t sources) {
  constexpr std::size_t few = 8;
  const std::size_t searches = options.targets ? std::min(sources, options.targets->size) : sources;
  return home.memory == Memory::host && options.candidate.empty() && options.runs > 0 &&
         searches <= few / options.runs;
}

Reduced reduce_lists(Loaded loaded, const GraphView& view, const ApspOptions& options, Home home,
                     Vertices sources) {
  Lists& out = loaded.lists;
  const Vertices terminals = vertices_of(view.terminals, view, "terminal", home.stream);
  Vertices copied = terminals.empty() ? Vertices{} : split_terminals(loaded, terminals, sources);
  Range range{.whole = !loaded.weights.has(Survey::fractional),
              .given_integers = is_integer(view.weights.type)};
  const bool negative = !loaded.negative_loops.empty() || loaded.weights.has(Survey::negative);
  std::vector<double> potentials;
  std::vector<double> own_weights;
  if (negative) {
    keep_reached(out, loaded.negative_loops, sources);
    if (!range.whole) own_weights.assign(out.weights.begin(), out.weights.end());
    potentials = remove_negative_weights(out, loaded.negative_loops);
    range.shifted = !potentials.empty();
    if (!range.shifted) own_weights.clear();
  }

  const bool as_given = terminals.empty() && !negative;
  if (!as_given)
    loaded.weights = on_cpu::survey_weights(nullptr, out.weights.data(), std::ssize(out.weights));
  Features features = guess_features(out, loaded.weights);
  features.symmetric = as_given && view.direction == Direction::undirected;
  // A loose bound must not change the answer, nor refuse it.
  const double harmless = options.type == ElementType::f64 ? exact_in_double : infinity<std::int32_t>;
  std::optional<Lists> in;
  if (negative || features.distance_bound >= harmless || !is_few_searches(options, home, sources.size())) {
    if (!features.symmetric && !is_symmetric(out)) in = transposed(out);
    features = measure_features(out, in ? *in : out, loaded.weights);
  }
  range.greatest = std::max(features.distance_bound, features.max_weight);
  if (range.shifted) range.greatest -= std::ranges::min(potentials);
  features.type = working_type(options.type, range);
  return {.graph = graph_of_lists(features, home, std::move(out), std::move(in)),
          .sources = std::move(sources),
          .copied = std::move(copied),
          .potentials = std::move(potentials),
          .own_weights = std::move(own_weights)};
}

}  // namespace

Reduced reduce(const GraphView& view, const ApspOptions& options, Memory memory) {
  check_options(view, options);
  const Home home{memory, options.stream};
  Loaded loaded = view.dense ? WARPFIT_IN(memory, load_matrix)(home.stream, view, options.type)
                             : WARPFIT_IN(memory, load_edges)(home.stream, view, options.type);
  Vertices sources =
      options.sources ? vertices_of(*options.sources, view, "source", home.stream) : Vertices(view.vertices);
  if (!options.sources) std::iota(sources.begin(), sources.end(), 0);
  Reduced reduced = loaded.matrix.bytes() == 0
                        ? reduce_lists(std::move(loaded), view, options, home, std::move(sources))
                        : Reduced{.graph = graph_of_matrix(loaded.features, home, std::move(loaded.matrix)),
                                  .sources = std::move(sources)};
  reduced.home = home;
  reduced.answer = options.type;
  // A weight of 0.3 is within a limit of 0.3, also in single precision.
  const bool single = reduced.graph.type == ElementType::f32;
  reduced.limit = single ? static_cast<float>(options.limit) : options.limit;
  if (options.targets) reduced.targets = vertices_of(*options.targets, view, "target", home.stream);
  return reduced;
}

bool can_transpose(const Reduced& reduced) {
  return reduced.targets && reduced.potentials.empty() &&
         (reduced.graph.symmetric || reduced.graph.matrix() == nullptr);
}

Reduced transposed(const Reduced& reduced) {
  return {reduced.graph.reversed(),
          reduced.home,
          reduced.answer,
          reduced.limit,
          reduced.targets.value_or(Vertices{}),
          reduced.sources,
          reduced.copied};
}

void refuse_weight(std::int64_t from, std::int64_t to, double weight) {
  std::ostringstream text;
  text << "weighs " << std::setprecision(15) << weight;
  if (!std::isfinite(weight))
    throw WeightError(from, to, text.str() + ", but a weight is a number, or infinity for no edge");
  if (std::abs(weight) >= exact_in_double)
    throw WeightError(from, to, text.str() + ", but whole weights must be under 2^53 in size");
  throw WeightError(from, to, text.str() + ", so the distances cannot be integers");
}

void refuse_overflow(ElementType answer) {
  if (answer == ElementType::f64)
    throw LimitError("a distance is past 2^53, where f64 would round it; ask for i64");
  throw LimitError(std::string("a distance overflows ") +
                   (is_integer(answer) ? "i32; ask for i64 or f64" : "f32; ask for f64"));
}

}  // namespace warpfit::apsp
