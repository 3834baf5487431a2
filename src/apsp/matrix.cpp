// Dense matrices of weights: the caller's, which stays a matrix if it is worth it, and the one that cubic
// methods start from.
#include <bit>
#include <utility>

#include "apsp/parts.hpp"
#include "apsp/sides.hpp"
#include "core/convert.hpp"
#include "core/element.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using apsp::infinity;
using apsp::Numbers;
using apsp::Survey;

/// With fewer arcs than one entry in so many, lists are the better form.
constexpr std::int64_t sparsest_matrix = 32;

/// A bound below this already allows the narrowest lanes.
constexpr double small_bound = 1 << 13;

struct Square {
  Numbers numbers;
  std::int64_t side = 0;
  bool undirected = false;

  [[nodiscard]] constexpr double at(std::int64_t row, std::int64_t column) const {
    return numbers[row * side + column];
  }
  [[nodiscard]] constexpr double weight(std::int64_t from, std::int64_t to) const {
    return undirected ? std::min(at(from, to), at(to, from)) : at(from, to);
  }
};

/// Fills in what one pass can tell. For an undirected matrix that is not symmetric, those are bounds.
Survey survey(Stream stream, Square square, apsp::Features& features) {
  const auto add = [] WARPFIT_KERNEL(Survey & found, std::int64_t row, std::int64_t column, double weight) {
    if (row != column || !(weight >= 0)) found.add(weight);
  };
  Survey all;
  for (const Survey& row : row_totals<Survey>(stream, square.numbers, square.side, square.side, add)) {
    all.join(row);
    features.max_degree = std::max(features.max_degree, row.arcs);
  }
  features.vertices = square.side;
  all.describe(features);
  const bool complete = all.arcs == square.side * (square.side - 1);
  features.distance_bound = all.heaviest * static_cast<double>(complete ? 1 : square.side - 1);
  features.depth = complete ? 2 : 4;
  return all;
}

/// It throws, but nvcc allows no kernel in a function that says so.
void refuse_entry(Stream stream, Square square, apsp::WeightRule rule) {
  const auto is_wrong = [=] WARPFIT_KERNEL(std::int64_t i) {
    const double weight = square.numbers[i];
    return !rule.allows(weight) && !(i % (square.side + 1) == 0 && weight >= 0);
  };
  const std::int64_t place = find_first(stream, square.side * square.side, is_wrong).value_or(0);
  const Temporary<double> weight(stream, 1);
  double* word = weight.data();
  for_each(stream, 1, [=] WARPFIT_KERNEL(std::int64_t) { *word = square.numbers[place]; });
  apsp::refuse_weight(place / square.side, place % square.side, read(stream, word));
}

/// Non-negative doubles order as their bits do, and the complement turns a least into a greatest.
WARPFIT_KERNEL std::uint64_t key_of(double length) { return ~std::bit_cast<std::uint64_t>(length); }

/// The longest walk to vertex 0 plus the longest from it, of a few arcs each, or infinity if some vertex has
/// none.
double bound_through_hub(Stream stream, Square square) {
  const std::int64_t side = square.side;
  const Temporary<double> lengths(stream, 2 * side);
  const Temporary<std::uint64_t> keys(stream, 2 * side);
  double* length = lengths.data();  // From the hub, then to it.
  std::uint64_t* key = keys.data();
  for_each(stream, 2 * side, [=] WARPFIT_KERNEL(std::int64_t i) {
    const std::int64_t vertex = i % side;
    length[i] = vertex == 0 ? 0 : i < side ? square.weight(0, vertex) : square.weight(vertex, 0);
    key[i] = key_of(length[i]);
  });
  const auto relax = [=] WARPFIT_KERNEL(std::int64_t from, apsp::Part part) {
    const double here = length[from];
    double back = infinity<double>;
    square.numbers.scan(from * side, part, [&](std::int64_t to, double weight) {
      back = std::min(back, weight + length[side + to]);
      if (here + weight < length[to]) atomic_max(key + to, key_of(here + weight));
    });
    atomic_max(key + side + from, key_of(back));
  };
  double bound = infinity<double>;
  for (int arcs = 2; arcs <= 4 && bound >= infinity<std::int32_t>; ++arcs) {
    for_each_part(stream, side, side, relax);
    for_each(stream, 2 * side,
             [=] WARPFIT_KERNEL(std::int64_t i) { length[i] = std::bit_cast<double>(~key[i]); });
    const std::vector<double> found = to_host(stream, length, 2 * side);
    const auto middle = found.begin() + side;
    bound = *std::max_element(found.begin(), middle) + *std::max_element(middle, found.end());
  }
  return bound;
}

/// Calls `f(row, column)` tile by tile, so that reading the transpose stays in cache.
template <class F>
struct Tiled {
  F f;
  std::int64_t side;

  WARPFIT_KERNEL void operator()(std::int64_t tile) const {
    const std::int64_t across = divide_up(side, warp_size);
    const std::int64_t top = tile / across * warp_size;
    const std::int64_t left = tile % across * warp_size;
    for (std::int64_t row = top; row < top + warp_size && row < side; ++row) {
      each_lane([&](int lane) {
        if (left + lane < side) f(row, left + lane);
      });
    }
  }
};

template <class F>
void for_each_by_tiles(Stream stream, std::int64_t side, F f) {
  const std::int64_t across = divide_up(side, warp_size);
  for_each_warp(stream, across * across, Tiled<F>{f, side});
}

bool is_symmetric(Stream stream, Square square) {
  const Flag differs(stream);
  std::uint32_t* word = differs.word();
  const auto compare = [=] WARPFIT_KERNEL(std::int64_t row, std::int64_t column) {
    if (row < column && square.at(row, column) != square.at(column, row)) atomic_max(word, 1U);
  };
  // A corner settles it for most directed graphs.
  for_each_by_tiles(stream, std::min<std::int64_t>(square.side, 128), compare);
  if (differs.raised()) return false;
  for_each_by_tiles(stream, square.side, compare);
  return !differs.raised();
}

template <class T>
struct Normalize {
  Square square;
  T* to;

  WARPFIT_KERNEL void store(std::int64_t row, std::int64_t column, double weight) const {
    // As a double, the infinity of 64-bit integers is one too large.
    const auto clamped = static_cast<T>(std::min(weight, static_cast<double>(infinity<T>)));
    to[row * square.side + column] = row == column ? 0 : std::min(clamped, T{infinity<T>});
  }

  WARPFIT_KERNEL void operator()(std::int64_t row, std::int64_t column) const {
    store(row, column, square.weight(row, column));
  }

  WARPFIT_KERNEL void operator()(std::int64_t row, apsp::Part part) const {
    square.numbers.scan(row * square.side, part,
                        [&](std::int64_t column, double weight) { store(row, column, weight); });
  }
};

Buffer normalized(Stream stream, Square square, ElementType type) {
  Buffer matrix(square.side * square.side * bytes_of(type), side_memory);
  apsp::with_distance_type(type, [&]<class T>(T) {
    const Normalize<T> normalize{square, matrix.as<T>().data};
    square.undirected ? for_each_by_tiles(stream, square.side, normalize)
                      : for_each_part(stream, square.side, square.side, normalize);
  });
  finish(stream);
  return matrix;
}

/// An undirected matrix may hold each edge once.
void recount_arcs(Stream stream, const Buffer& matrix, apsp::Features& features) {
  const double absent = apsp::infinity_of(features.type);
  const auto add = [=] WARPFIT_KERNEL(Survey & found, std::int64_t row, std::int64_t column, double weight) {
    found.arcs += row != column && weight < absent ? 1 : 0;
  };
  features.arcs = 0;
  for (const Survey& row : row_totals<Survey>(stream, {matrix.as<char>().data, features.type},
                                              features.vertices, features.vertices, add)) {
    features.arcs += row.arcs;
    features.max_degree = std::max(features.max_degree, row.arcs);
  }
}

apsp::Loaded load_as_edges(Stream stream, const GraphView& view, Square square, bool diagonal,
                           ElementType answer) {
  const apsp::Compacted kept =
      compact(stream, {square.numbers, square.side, square.side, infinity<double>, diagonal});
  Array weights = kept.values.as<std::int32_t>();
  weights.size = kept.columns.as<std::uint32_t>().size;
  weights.type = square.numbers.type;
  const GraphView edges = adjacency(square.side, kept.offsets.as<std::int64_t>(),
                                    kept.columns.as<std::uint32_t>(), view.direction);
  return load_edges(stream, edges.weighted(weights), answer);
}

template <class T>
struct Spread {
  const T* matrix;
  std::int64_t side;
  T* to;
  std::int64_t pitch;

  WARPFIT_KERNEL void operator()(std::int64_t row, std::int64_t column) const {
    to[row * pitch + column] = matrix != nullptr ? matrix[row * side + column]
                               : row == column   ? 0
                                                 : T{infinity<T>};
  }
};

template <class T>
struct Scatter {
  apsp::Arcs arcs;
  T* to;
  std::int64_t pitch;

  WARPFIT_KERNEL void operator()(std::int64_t row, apsp::Part part) const {
    for (std::int64_t i = arcs.offsets[row] + part.first; i < arcs.offsets[row + 1]; i += part.step) {
      to[row * pitch + arcs.neighbours[i]] = static_cast<const T*>(arcs.weights)[i];
    }
  }
};

}  // namespace

apsp::Loaded load_matrix(Stream stream, const GraphView& view, ElementType answer) {
  const std::int64_t side = view.vertices;
  if (side > INT32_MAX || std::cmp_not_equal(view.weights.size, side * side)) {
    throw InputError("the graph has " + std::to_string(side) + " vertices, but its matrix has " +
                     std::to_string(view.weights.size) + " weights");
  }
  Converter converter{stream, {}};
  Square square{{converter.local(view.weights).data, view.weights.type}, side};
  const bool given_integers = is_integer(square.numbers.type);
  const apsp::WeightRule rule{given_integers || is_integer(answer)};
  apsp::Loaded loaded;
  apsp::Features& features = loaded.features;
  const Survey found = survey(stream, square, features);
  const bool whole = !found.has(Survey::fractional);
  const bool negative = found.has(Survey::negative);
  if (found.has(Survey::no_number) || (rule.whole && !whole)) refuse_entry(stream, square, rule);
  if (negative || view.terminals.size > 0 || found.arcs <= side * side / sparsest_matrix) {
    return load_as_edges(stream, view, square, negative, answer);
  }

  features.symmetric = is_symmetric(stream, square);
  square.undirected = view.direction == Direction::undirected && !features.symmetric;
  features.symmetric |= square.undirected;
  if (whole && features.distance_bound >= small_bound) {
    features.distance_bound = std::min(features.distance_bound, bound_through_hub(stream, square));
  }
  const double greatest = std::max(features.distance_bound, features.max_weight);
  features.type = apsp::working_type(answer, {greatest, whole, given_integers});
  loaded.matrix = normalized(stream, square, features.type);
  if (square.undirected) recount_arcs(stream, loaded.matrix, features);
  return loaded;
}

void write_matrix(Stream stream, const apsp::Graph& graph, void* to, std::int64_t pitch) {
  const std::int64_t side = graph.vertices;
  apsp::with_distance_type(graph.type, [&]<class T>(T) {
    const auto* matrix = static_cast<const T*>(graph.matrix());
    for_each_entry(stream, side, side, Spread<T>{matrix, side, static_cast<T*>(to), pitch});
    if (matrix != nullptr) return;
    for_each_part(stream, side, graph.max_degree,
                  Scatter<T>{graph.out(side_memory), static_cast<T*>(to), pitch});
  });
}

}  // namespace warpfit::WARPFIT_SIDE
