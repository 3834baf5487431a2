// The features of a graph, and the working type that they allow.
//
// The bound on distances decides whether 32 bits will do. A route leaves each vertex at most once, so the sum
// of each vertex's heaviest arc is a bound, but a loose one. Within a strong component, two walks through a
// hub give a far better one, and a route passes through a component in one stretch.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "apsp/lists.hpp"
#include "core/element.hpp"

namespace warpfit::apsp {
namespace {

/// Breadth-first searches that give each vertex the length of some walk from the root that found it.
class Walks {
 public:
  explicit Walks(const Lists& lists)
      : lists_(lists), length_(lists.vertices(), unseen), queue_(length_.size() + 1) {}

  /// Returns the longest walk, among the vertices that no earlier search found.
  double search(std::uint32_t root) {
    if (has(root)) return 0;
    double longest = 0;
    double* length = length_.data();
    std::uint32_t* queue = queue_.data();
    length[root] = 0;
    queue[0] = root;
    std::int64_t levels = 0;
    for (std::int64_t next = 0, size = 1; next < size; ++levels) {
      for (const std::int64_t end = size; next < end; ++next) {
        const double here = length[queue[next]];
        longest = std::max(longest, here);
        lists_.for_each_arc(queue[next], [&](std::uint32_t neighbour, double weight) {
          queue[size] = neighbour;  // It stays only if it is new, which is cheaper than a branch.
          size += length[neighbour] >= unseen ? 1 : 0;
          length[neighbour] = std::min(length[neighbour], std::min(here + weight, DBL_MAX));
        });
      }
    }
    depth = std::max(depth, levels);
    return longest;
  }

  double search_rest() {
    double longest = 0;
    for (std::int64_t root = 0; root < lists_.vertices(); ++root) longest = std::max(longest, search(root));
    return longest;
  }

  [[nodiscard]] bool has(std::int64_t vertex) const { return length_[vertex] != unseen; }

  std::int64_t depth = 0;

 private:
  static constexpr double unseen = infinity<double>;
  const Lists& lists_;
  Storage<double> length_;
  Storage<std::uint32_t> queue_;
};

double heaviest_arc(const Lists& lists, std::int64_t vertex) {
  double heaviest = 0;
  lists.for_each_arc(vertex, [&](std::uint32_t, double weight) { heaviest = std::max(heaviest, weight); });
  return heaviest;
}

double bound_through_hub(const Lists& out, const Lists& in, std::uint32_t hub, Features& features) {
  Walks from(out);
  double bound = from.search(hub);
  if (features.symmetric) {
    bound = 2 * std::max(bound, from.search_rest());
  } else {
    Walks to(in);
    bound += to.search(hub) + features.max_weight;
    for (std::int64_t vertex = 0; vertex < out.vertices(); ++vertex) {
      if (!from.has(vertex) || !to.has(vertex)) bound += heaviest_arc(out, vertex);
    }
    // A search stops at what earlier ones found, so only one of the two may see a long chain whole.
    from.search_rest();
    to.search_rest();
    features.depth = to.depth;
  }
  features.depth = std::max(features.depth, from.depth);
  return bound;
}

}  // namespace

Features guess_features(const Lists& out, const Survey& weights) {
  Features features{.vertices = out.vertices()};
  weights.describe(features);
  if (features.arcs == 0) return features;
  for (std::int64_t vertex = 0; vertex < features.vertices; ++vertex)
    features.max_degree = std::max(features.max_degree, out.degree(vertex));
  features.distance_bound =
      std::min(weights.total, static_cast<double>(features.vertices - 1) * features.max_weight);
  features.depth = std::llround(std::sqrt(features.vertices));
  return features;
}

Features measure_features(const Lists& out, const Lists& in, const Survey& weights) {
  Features features = guess_features(out, weights);
  features.symmetric = &in == &out;
  if (features.arcs == 0) return features;
  std::uint32_t hub = 0;
  while (out.degree(hub) < features.max_degree) ++hub;
  features.depth = 0;
  features.distance_bound = std::min(features.distance_bound, bound_through_hub(out, in, hub, features));
  return features;
}

ElementType working_type(ElementType answer, const Range& range) {
  if (range.whole && range.greatest < infinity<std::int32_t>) return ElementType::i32;
  const bool must_be_exact = is_integer(answer) || (answer == ElementType::f64 && range.given_integers);
  if (must_be_exact && range.greatest >= exact_in_double) {
    // The bound was itself added up in doubles, so it gets a wide margin.
    if (!range.shifted && range.greatest < 0x1p61) return ElementType::i64;
    throw LimitError(std::string("these whole weights may add up to more than 2^") +
                     (range.shifted ? "53, the limit where some are negative" : "61, the limit") +
                     "; as floating-point numbers they would be rounded instead");
  }
  if (answer == ElementType::f32 && !range.shifted && range.greatest < FLT_MAX / 4) return ElementType::f32;
  if (range.greatest < DBL_MAX / 4) return ElementType::f64;
  throw LimitError("these weights may add up to more than a double holds; for no edge, give infinity");
}

}  // namespace warpfit::apsp
