#include "apsp/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>
#include <set>

#include "core/element.hpp"

namespace warpfit::test {
namespace {

std::int64_t below(std::mt19937& random, std::int64_t count) {
  return std::uniform_int_distribution<std::int64_t>(0, count - 1)(random);
}

double random_weight(std::mt19937& random, Weights weights) {
  const auto up_to = [&](std::int64_t most) { return static_cast<double>(1 + below(random, most)); };
  if (weights == Weights::unit) return 1;
  if (weights == Weights::small) return up_to(9);
  if (weights == Weights::with_zeros) return up_to(3) - 1;
  if (weights == Weights::past_16_bits) return up_to(200'000);
  if (weights == Weights::past_32_bits) return up_to(5'000'000'000);
  return std::exp(std::uniform_real_distribution(-3.0, 3.0)(random));
}

/// Calls `link(u, v)` for the edges of vertex u.
void connect(std::mt19937& random, std::int64_t u, std::int64_t vertices, Shape shape,
             const std::function<void(std::int64_t, std::int64_t)>& link) {
  const auto side = static_cast<std::int64_t>(std::sqrt(vertices));
  const auto mostly_both_ways = [&](std::int64_t v) {
    if (v >= vertices) return;
    link(u, v);
    if (below(random, 5) != 0) link(v, u);
  };
  switch (shape) {
    case Shape::sparse:
      for (std::int64_t i = below(random, 6); i > 0; --i) link(u, below(random, vertices));
      return;
    case Shape::grid:
      if ((u + 1) % side != 0) mostly_both_ways(u + 1);
      return mostly_both_ways(u + side);
    case Shape::hubs:
      mostly_both_ways(below(random, 1 + below(random, std::min<std::int64_t>(vertices, 4))));
      return link(u, below(random, u + 1));
    case Shape::path:
      if (u + 1 < vertices) link(u, u + 1);
      return;
    case Shape::islands:
      if (below(random, 4) != 0) mostly_both_ways(u / 16 * 16 + below(random, 16));
      return;
    case Shape::dense:
      for (std::int64_t i = 0; i <= vertices / 3; ++i) link(u, below(random, vertices));
  }
}

/// Elimination may keep out of an unforced plan's list, where a look at the graph would not repay itself.
std::set<std::string> candidate_names(const GraphView& graph, ApspOptions options) {
  std::set<std::string> names;
  for (const char* forced : {"", "eliminate"}) {
    options.candidate = forced;
    try {
      const ApspPlan plan(graph, options);
      for (const PricedCandidate& candidate : plan.explain().candidates) names.insert(candidate.name);
    } catch (const InputError& error) {
      if (!std::string(error.what()).starts_with("no candidate")) throw;
    }
  }
  return names;
}

void check_each(const std::set<std::string>& names, const GraphView& graph, ApspOptions options,
                const std::function<void(const ApspPlan&)>& check) {
  ASSERT_FALSE(names.empty());
  for (const std::string& name : names) {
    SCOPED_TRACE("candidate " + name);
    options.candidate = name;
    check(ApspPlan(graph, options));
  }
}

}  // namespace

Network::Network(std::int64_t count, std::initializer_list<Edge> edges, Direction way)
    : vertices(count), direction(way) {
  for (const Edge& edge : edges) add(edge.from, edge.to, edge.weight);
}

void Network::add(std::int64_t tail, std::int64_t head, double length) {
  from.push_back(tail);
  to.push_back(head);
  weights.push_back(length);
}

GraphView Network::view() const {
  GraphView graph = edge_list(vertices, from, to, direction).weighted(weights);
  graph.terminals = terminals;
  return graph;
}

Reals Network::matrix() const {
  Reals entries(vertices * vertices, inf);
  for (std::size_t i = 0; i < from.size(); ++i) {
    double& entry = entries[from[i] * vertices + to[i]];
    entry = std::min(entry, weights[i]);
  }
  return entries;
}

Network random_network(std::mt19937& random, std::int64_t vertices, Shape shape, Weights weights,
                       Direction direction) {
  Vertices name = every_vertex(vertices);
  std::ranges::shuffle(name, random);
  Network network(vertices, {}, direction);
  const auto link = [&](std::int64_t u, std::int64_t v) {
    network.add(name[u], name[v], random_weight(random, weights));
  };
  for (std::int64_t u = 0; u < vertices; ++u) connect(random, u, vertices, shape, link);
  return network;
}

Vertices random_vertices(std::mt19937& random, std::int64_t vertices, std::int64_t count) {
  Vertices chosen(count);
  for (std::uint32_t& vertex : chosen) vertex = below(random, vertices);
  return chosen;
}

Vertices every_vertex(std::int64_t vertices) {
  Vertices all(vertices);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Reals reference(const Network& network, const Vertices& sources) {
  std::vector<std::vector<std::pair<std::uint32_t, double>>> arcs(network.vertices);
  for (std::size_t i = 0; i < network.from.size(); ++i) {
    arcs[network.from[i]].emplace_back(network.to[i], network.weights[i]);
    if (network.direction == Direction::undirected)
      arcs[network.to[i]].emplace_back(network.from[i], network.weights[i]);
  }
  std::vector<bool> closed(network.vertices);  // A terminal, or in the queue already.
  for (const std::uint32_t terminal : network.terminals) closed[terminal] = true;
  Reals all(sources.size() * network.vertices, inf);
  for (std::size_t row = 0; row < sources.size(); ++row) {
    double* distance = &all[row * network.vertices];
    std::vector<bool> waits = closed;
    distance[sources[row]] = 0;
    for (std::deque queue{sources[row]}; !queue.empty(); queue.pop_front()) {
      const std::uint32_t from = queue.front();
      waits[from] = closed[from];
      for (const auto& [to, weight] : arcs[from]) {
        if (to == sources[row] || distance[from] + weight >= distance[to]) continue;
        distance[to] = distance[from] + weight;
        if (!waits[to]) queue.push_back(to);
        waits[to] = true;
      }
    }
  }
  return all;
}

Reals as_reals(Array distances) {
  Reals reals(distances.size);
  const auto convert = [&]<class T>(T) {
    std::vector<T> values(distances.size);
    copy_bytes(values.data(), distances.data, values.size() * sizeof(T));
    std::ranges::transform(values, reals.begin(), [](T value) {
      return value == unreachable<T> ? inf : static_cast<double>(value);
    });
  };
  is_integer(distances.type) ? with_integer_type(distances.type, convert)
                             : with_real_type(distances.type, convert);
  return reals;
}

Reals distances_of(const ApspPlan& plan, Vertices* predecessors) {
  const Memory memory = plan.backend() == Backend::cuda ? Memory::device : Memory::host;
  const std::size_t size = plan.rows() * plan.columns();
  const int width = bytes_of(plan.type());
  const std::string poison((size + 2) * width, '\xbb');
  const Buffer buffer(poison.size(), memory);
  copy_bytes(buffer.as<char>().data, poison.data(), poison.size());
  Distances answer(Span(buffer.as<double>().data, size, memory));
  answer.data = buffer.as<char>().data + width;
  answer.type = plan.type();
  const Buffer traced(predecessors != nullptr ? size * sizeof(std::uint32_t) : 0, memory);
  plan.distances(answer, traced.as<std::uint32_t>());
  if (predecessors != nullptr) {
    predecessors->resize(size);
    copy_bytes(predecessors->data(), traced.as<char>().data, traced.bytes());
  }

  std::string bytes = poison;
  copy_bytes(bytes.data(), buffer.as<char>().data, bytes.size());
  EXPECT_EQ(bytes.substr(0, width) + bytes.substr(bytes.size() - width), poison.substr(0, 2 * width));
  Array written(Span<const double>(static_cast<const double*>(answer.data), size, memory));
  written.type = plan.type();
  return as_reals(written);
}

testing::AssertionResult agree(const Reals& found, const Reals& expected, double tolerance) {
  if (found.size() != expected.size())
    return testing::AssertionFailure() << found.size() << " entries, not " << expected.size();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] == expected[i]) continue;
    if (expected[i] != inf && std::abs(found[i] - expected[i]) <= tolerance * std::abs(expected[i])) continue;
    return testing::AssertionFailure()
           << "entry " << i << " of " << found.size() << " is " << found[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

ApspPlan OnEachBackend::plan(const GraphView& graph, ApspOptions options) {
  options.backend = GetParam();
  return ApspPlan(graph, options);
}

void OnEachBackend::for_each_candidate(const GraphView& graph, const ApspOptions& options,
                                       const std::function<void(const ApspPlan&)>& check) {
  ApspOptions here = options;
  here.backend = GetParam();
  check_each(candidate_names(graph, here), graph, here, check);
}

void OnEachBackend::for_each_algorithm(const GraphView& graph, const ApspOptions& options,
                                       const std::function<void(const ApspPlan&)>& check) {
  ApspOptions here = options;
  here.backend = GetParam();
  std::set<std::string> algorithms;
  for (const std::string& name : candidate_names(graph, here))
    algorithms.insert(name.substr(0, name.find(' ')));
  check_each(algorithms, graph, here, check);
}

}  // namespace warpfit::test
